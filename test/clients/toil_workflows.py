"""Toil's lsf batch system. Given a path, this file leads a workflow that creates it and waits for "toil kill"."""

import subprocess
import sys
import time
from pathlib import Path

from toil.common import Toil
from toil.exceptions import FailedJobsException
from toil.job import Job

import lsf

OPTIONS = ["--batchSystem=lsf", "--statePollingWait=1", "--retryCount=0", "--publishWorkflowMetrics=no"]


def square(number):
    return number * number


def add(numbers):
    return sum(numbers)


def sum_of_squares(job):
    squares = [job.addChildFn(square, number).rv() for number in (3, 4)]
    return job.addFollowOnFn(add, squares).rv()


def crash(job):
    raise RuntimeError("this job fails")


def linger(job, started):
    started.touch()
    time.sleep(600)


def lead(workflow, *arguments):
    options = Job.Runner.getDefaultArgumentParser().parse_args([workflow.__name__, *OPTIONS])
    with Toil(options) as toil:
        # Toil's log server listens on every interface. No flag stops it, but real-time logging with no level does.
        toil.options.realTimeLogging, toil.options.logLevel = True, None
        return toil.start(Job.wrapJobFn(workflow, *arguments))


def work():
    lsf.expect(lead(sum_of_squares), 25)
    jobs = lsf.bjobs("jobid")
    assert len(jobs) >= 4, jobs
    for job in jobs:
        lsf.expect_done(job)


def fail():
    try:
        lead(crash)
    except FailedJobsException as error:
        assert "this job fails" in str(error), error
    else:
        raise AssertionError("Toil missed the failure")
    lsf.expect_failed(lsf.newest_job(), 1)


def cancel(started):
    with lsf.background([sys.executable, __file__, started]) as leader:
        lsf.wait_for(started.exists, "the job to start")
        subprocess.run(["toil", "kill", linger.__name__], check=True)
        lsf.expect(leader.wait(lsf.PATIENCE_SECONDS), 1)
    lsf.expect_cancelled(lsf.newest_job())


if __name__ == "__main__":
    if len(sys.argv) > 1:
        lead(linger, Path(sys.argv[1]))
    else:
        work()
        fail()
        cancel(Path("started").absolute())
