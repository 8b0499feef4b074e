"""ipyparallel's LSF launchers: the controller is a job, and the engines are an array. It never calls bjobs."""

import os

import ipyparallel

import lsf

ENGINES = 2


def element():
    import os

    return "{LSB_JOBID}[{LSB_JOBINDEX}]".format(**os.environ)


def work(client):
    squares = client[:].map_async(pow, range(100), [2] * 100)
    lsf.expect(sum(squares.get(lsf.PATIENCE_SECONDS)), 328350)


def fail(engine, job):
    result = engine.apply_async(os._exit, 3)
    assert result.wait(lsf.PATIENCE_SECONDS), "the engine's death went unnoticed"
    assert "EngineError" in repr(result.exception()), result.exception()
    lsf.expect_failed(job, 3)


def cancel(cluster, client, job):
    cluster.stop_engines_sync()
    lsf.expect_cancelled(job)
    lsf.wait_for(lambda: not client.ids, "the controller to drop the engine")


def main():
    cluster = ipyparallel.Cluster(
        n=ENGINES,
        # The LSF launchers do not tell their jobs of any other ID.
        cluster_id="",
        controller="lsf",
        engines="lsf",
        controller_ip=lsf.LOOPBACK,
        controller_location=lsf.LOOPBACK,
        engine_timeout=lsf.PATIENCE_SECONDS,
    )
    with cluster as client:
        controller = cluster.controller.job_id
        doomed, survivor = client.ids
        jobs = client[:].apply_async(element).get_dict(lsf.PATIENCE_SECONDS)
        work(client)
        fail(client[doomed], jobs[doomed])
        cancel(cluster, client, jobs[survivor])
    lsf.ending(controller, "stat")


if __name__ == "__main__":
    main()
