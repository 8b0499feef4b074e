"""dask-jobqueue's LSFCluster. It never calls bjobs: a job has failed when its worker is gone."""

import os

from dask.distributed import Client, KilledWorker
from dask_jobqueue import LSFCluster

import lsf

WORKERS = 2


def new_cluster(**options):
    any_port = f"{lsf.LOOPBACK}:0"
    return LSFCluster(
        cores=1,
        memory="1GB",
        log_directory="logs",
        scheduler_options={"host": lsf.LOOPBACK, "dashboard_address": any_port, "allowed_failures": 0},
        worker_extra_args=["--host", lsf.LOOPBACK, "--no-dashboard", "--dashboard-address", any_port],
        **options,
    )


def worker_jobs(client, count):
    client.wait_for_workers(count, timeout=lsf.PATIENCE_SECONDS)
    return set(client.run(os.getenv, "LSB_JOBID").values())


def work():
    with new_cluster(n_workers=WORKERS) as cluster, Client(cluster) as client:
        jobs = worker_jobs(client, WORKERS)
        squares = client.map(pow, range(100), [2] * 100)
        lsf.expect(client.submit(sum, squares).result(lsf.PATIENCE_SECONDS), 328350)
        # dask reads the unit of -M from lsf.conf.
        lsf.expect(lsf.bjobs("stat memlimit:S", *jobs), ["RUN 1000 M"] * WORKERS)


def fail():
    # A nanny would start another worker inside the same job.
    with new_cluster(n_workers=1, nanny=False) as cluster, Client(cluster) as client:
        (job,) = worker_jobs(client, 1)
        error = client.submit(os._exit, 3).exception(lsf.PATIENCE_SECONDS)
        lsf.expect(type(error), KilledWorker)
        lsf.expect_failed(job, 3)


def cancel():
    # A worker that has connected is also asked to leave, and may do so before bkill reaches it.
    with new_cluster(n_workers=1, job_script_prologue=["sleep 600"]) as cluster:
        (job,) = (worker.job_id for worker in cluster.workers.values())
        lsf.wait_until_running(job)
        cluster.scale(0)
        lsf.wait_for(lambda: not cluster.workers, "dask to drop the job")
        lsf.expect_cancelled(job)


if __name__ == "__main__":
    work()
    fail()
    cancel()
