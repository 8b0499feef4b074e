"""What the tests share: the cluster's own view of a job, and waiting."""

import contextlib
import os
import signal
import subprocess
import time

LOOPBACK = "127.0.0.1"
PATIENCE_SECONDS = 180


def bjobs(fields, *selection):
    """Returns a line for each job, finished ones included."""
    argv = ["bjobs", "-a", "-noheader", "-o", fields, *selection]
    return subprocess.run(argv, stdout=subprocess.PIPE, text=True, timeout=PATIENCE_SECONDS).stdout.splitlines()


def newest_job():
    return max(bjobs("jobid"), key=int)


def wait_for(condition, what):
    """Returns the first true value of condition()."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.2)
    return value


def wait_until_running(job):
    wait_for(lambda: bjobs("stat", job) == ["RUN"], f"job {job} to run")


def ending(job, fields):
    wait_for(lambda: bjobs("stat", job) in (["DONE"], ["EXIT"]), f"job {job} to end")
    return bjobs(fields, job)[0]


def expect(got, wanted):
    assert got == wanted, f"got {got!r}, wanted {wanted!r}"


def expect_done(job):
    expect(ending(job, "stat"), "DONE")


def expect_failed(job, exit_code):
    expect(ending(job, "stat exit_code"), f"EXIT {exit_code}")


def expect_cancelled(job):
    expect(ending(job, "stat exit_reason").partition(":")[0], "EXIT TERM_OWNER")


@contextlib.contextmanager
def background(argv, **options):
    """Runs a program for the length of a block, and leaves none of its children behind."""
    with subprocess.Popen(argv, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
