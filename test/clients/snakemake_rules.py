"""Snakemake's cluster mode, which is given the three commands below."""

import os
import signal
import subprocess
from pathlib import Path

import lsf

SNAKEFILE = """
rule total:
    input: expand("square.{n}", n=[3, 4])
    output: "total"
    shell: "awk '{{sum += $1}} END {{print sum}}' {input} > {output}"

rule square:
    output: "square.{n}"
    shell: "echo $(({wildcards.n} * {wildcards.n})) > {output}"

rule crash:
    shell: "exit 3"

rule linger:
    shell: "touch started; sleep 600"
"""

# Snakemake takes the whole first line as the job's ID, and adds the script as the last word.
SUBMIT = """submit() {{ bsub -J {rule} -n {threads} -o %J.log "$1" | tr -dc 0-9; }}; submit"""
STATUS = """status() { case $(bjobs -noheader -o stat "$1") in
    DONE) echo success;; EXIT) echo failed;; *) echo running;; esac; }; status"""


def snakemake(rule):
    return ["snakemake", "--jobs=2", "--cluster", SUBMIT, "--cluster-status", STATUS, "--cluster-cancel=bkill", rule]


def run(rule):
    result = subprocess.run(snakemake(rule), stderr=subprocess.PIPE, text=True, timeout=lsf.PATIENCE_SECONDS)
    print(result.stderr)
    return result


def work():
    lsf.expect(run("total").returncode, 0)
    lsf.expect(Path("total").read_text(), "25\n")
    lsf.expect(sorted(lsf.bjobs("name stat")), ["square DONE", "square DONE", "total DONE"])


def fail():
    result = run("crash")
    job = lsf.newest_job()
    lsf.expect(result.returncode, 1)
    assert f"cluster_jobid: {job}" in result.stderr
    lsf.expect_failed(job, 1)


def cancel():
    with lsf.background(snakemake("linger"), stderr=subprocess.PIPE, text=True) as process:
        lsf.wait_for(Path("started").exists, "the job to start")
        process.send_signal(signal.SIGINT)
        _, messages = process.communicate(timeout=lsf.PATIENCE_SECONDS)
    assert "Terminating processes on user request" in messages and "--cluster-cancel failed" not in messages, messages
    lsf.expect_cancelled(lsf.newest_job())


if __name__ == "__main__":
    # With this Snakemake polls every second, in place of every ten.
    os.environ["CI"] = "true"
    Path("Snakefile").write_text(SNAKEFILE)
    work()
    fail()
    cancel()
