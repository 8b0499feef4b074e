"""An unmodified dask-jobqueue LSFCluster computes a result. "make test-clients" runs this in a sandbox."""

import os
import subprocess
import tempfile
from pathlib import Path

from dask.distributed import Client
from dask_jobqueue import LSFCluster

WORKERS = 2
PATIENCE_SECONDS = 120


def lsf(*argv):
    return subprocess.run(argv, check=True, stdout=subprocess.PIPE, text=True, timeout=PATIENCE_SECONDS).stdout


def compute(directory):
    """Returns the IDs of the jobs in which the workers ran."""
    cluster = LSFCluster(
        cores=1,
        memory="1GB",
        walltime="00:10",
        log_directory=directory,
        local_directory=directory,
        scheduler_options={"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"},
        worker_extra_args=["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
    )
    with cluster, Client(cluster) as client:
        cluster.scale(jobs=WORKERS)
        client.wait_for_workers(WORKERS, timeout=PATIENCE_SECONDS)
        squares = client.map(pow, range(100), [2] * 100)
        total = client.submit(sum, squares).result(timeout=PATIENCE_SECONDS)
        assert total == 328350, total
        jobs = sorted(client.run(lambda: os.environ["LSB_JOBID"]).values())
        assert len(set(jobs)) == WORKERS, jobs
        # dask reads the unit of -M from lsf.conf.
        listed = lsf("bjobs", "-noheader", "-o", "stat memlimit:S", *jobs)
        assert listed == "RUN 1000 M\n" * WORKERS, listed
    return jobs


def explain(directory):
    print(lsf("bjobs", "-a", "-l"))
    for log in sorted(Path(directory).glob("*.err")):
        print(f"{log.name}:\n{log.read_text()}")


def main():
    with tempfile.TemporaryDirectory() as directory:
        try:
            jobs = compute(directory)
        except Exception:
            explain(directory)
            raise
        # Closing the cluster ends its jobs.
        lsf("bwait", "-w", " && ".join(f"ended({job})" for job in jobs))
    print(f"dask-jobqueue: jobs {' and '.join(jobs)} computed the result")


if __name__ == "__main__":
    main()
