"""Parsl's LSFProvider with its defaults: "bsub FILE", where FILE is not executable and asks for -nnodes."""

import parsl
from parsl.executors import HighThroughputExecutor
from parsl.executors.errors import BadStateException
from parsl.jobs.states import JobState
from parsl.providers import LSFProvider

import lsf


class EagerProvider(LSFProvider):
    # Parsl has no setting for this.
    status_polling_interval = 1


@parsl.python_app
def square(number):
    import os

    return number * number, os.environ["LSB_JOBID"]


def load(provider):
    executor = HighThroughputExecutor(address=lsf.LOOPBACK, max_workers_per_node=2, provider=provider)
    return parsl.load(parsl.Config(executors=[executor], strategy="none", strategy_period=1, usage_tracking=0))


def wait_for_state(provider, job, state):
    lsf.wait_for(lambda: provider.status([job])[0].state == state, f"Parsl to see job {job} as {state}")


def work_and_cancel():
    provider = EagerProvider()
    with load(provider):
        futures = [square(number) for number in range(100)]
        squares, jobs = zip(*(future.result(lsf.PATIENCE_SECONDS) for future in futures))
        lsf.expect(sum(squares), 328350)
        (job,) = set(jobs)
        wait_for_state(provider, job, JobState.RUNNING)
    # Leaving the block above cancels the job.
    wait_for_state(provider, job, JobState.CANCELLED)
    lsf.expect_cancelled(job)


def fail():
    provider = EagerProvider(worker_init="exit 3")
    with load(provider):
        lsf.expect(type(square(2).exception(lsf.PATIENCE_SECONDS)), BadStateException)
    lsf.expect_failed(lsf.newest_job(), 3)
    # The executor takes DONE and EXIT alike when no worker has connected. The provider tells them apart.
    job = provider.submit("true", tasks_per_node=1)
    wait_for_state(provider, job, JobState.FAILED)


if __name__ == "__main__":
    work_and_cancel()
    fail()
