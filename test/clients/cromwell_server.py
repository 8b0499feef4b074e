"""A Cromwell server whose back end is the three LSF commands below."""

import http.client
import json
import socket
from pathlib import Path

import lsf

CONFIGURATION = """
include required(classpath("application"))
system.new-workflow-poll-rate = 1
backend.default = LSF
backend.providers.LSF {
  actor-factory = "cromwell.backend.impl.sfs.config.ConfigBackendLifecycleActorFactory"
  config {
    submit = "bsub -J ${job_name} -cwd ${cwd} -o ${out} -e ${err} /usr/bin/env bash ${script}"
    job-id-regex = "Job <([0-9]+)>.*"
    check-alive = "bjobs ${job_id}"
    kill = "bkill ${job_id}"
  }
}
# "bjobs ID" also succeeds for a job that has ended, so noticing a dead job takes more.
backend.providers.Watchful = ${backend.providers.LSF} {
  config.check-alive = "! bjobs -noheader -o stat ${job_id} | grep -qE 'DONE|EXIT'"
  config.exit-code-timeout-seconds = 2
}
"""

WORKFLOW = """
version 1.0
workflow test {
  input { String line }
  call shell { input: line = line }
  output { String printed = shell.printed }
}
task shell {
  input { String line }
  command <<< (~{line}) > printed >>>
  output { String printed = read_string("printed") }
}
"""


class Server:
    def __init__(self):
        with socket.create_server((lsf.LOOPBACK, 0)) as probe:
            self.port = probe.getsockname()[1]

    def argv(self):
        address = [f"-Dwebservice.interface={lsf.LOOPBACK}", f"-Dwebservice.port={self.port}"]
        return ["cromwell", "-Dconfig.file=cromwell.conf", *address, "server"]

    def is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex((lsf.LOOPBACK, self.port)) == 0

    def request(self, method, path, **form):
        parts = (f'--part\r\nContent-Disposition: form-data; name="{k}"\r\n\r\n{v}\r\n' for k, v in form.items())
        body = "".join(parts) + "--part--\r\n" if form else None
        connection = http.client.HTTPConnection(lsf.LOOPBACK, self.port, timeout=lsf.PATIENCE_SECONDS)
        headers = {"Content-Type": "multipart/form-data; boundary=part"}
        connection.request(method, f"/api/workflows/v1{path}", body, headers)
        return json.load(connection.getresponse())

    def submit(self, line, backend="LSF"):
        inputs, options = json.dumps({"test.line": line}), json.dumps({"backend": backend})
        return self.request("POST", "", workflowSource=WORKFLOW, workflowInputs=inputs, workflowOptions=options)["id"]

    def wait_for_call(self, workflow, condition):
        """Returns the workflow's metadata and that of its one call, once they meet the condition."""

        def look():
            metadata = self.request("GET", f"/{workflow}/metadata")
            call = metadata.get("calls", {}).get("test.shell", [{}])[0]
            return "jobId" in call and condition(metadata, call) and (metadata, call)

        return lsf.wait_for(look, f"workflow {workflow}")

    def outcome(self, workflow, status):
        metadata, call = self.wait_for_call(workflow, lambda metadata, call: "end" in metadata and "end" in call)
        lsf.expect(metadata["status"], status)
        return metadata, call


def work(server, workflow):
    metadata, call = server.outcome(workflow, "Succeeded")
    lsf.expect(metadata["outputs"], {"test.printed": f"25 {call['jobId']}"})
    lsf.expect_done(call["jobId"])


def fail(server, workflow):
    _, call = server.outcome(workflow, "Failed")
    lsf.expect(call["returnCode"], 3)
    # Cromwell's wrapper writes the task's exit code to a file, and succeeds.
    lsf.expect_done(call["jobId"])


def die(server, workflow):
    _, call = server.outcome(workflow, "Failed")
    lsf.expect_failed(call["jobId"], 137)


def cancel(server, workflow):
    _, call = server.wait_for_call(workflow, lambda _, call: call.get("backendStatus") == "Running")
    lsf.wait_until_running(call["jobId"])
    server.request("POST", f"/{workflow}/abort")
    server.outcome(workflow, "Aborted")
    lsf.expect_cancelled(call["jobId"])


def main():
    Path("cromwell.conf").write_text(CONFIGURATION)
    server = Server()
    with open("cromwell.log", "w") as log, lsf.background(server.argv(), stdout=log):
        lsf.wait_for(server.is_listening, "Cromwell to start")
        working = server.submit("echo $((3 * 3 + 4 * 4)) $LSB_JOBID")
        failing = server.submit("exit 3")
        dying = server.submit("kill -KILL 0", backend="Watchful")
        lingering = server.submit("sleep 600")
        cancel(server, lingering)
        work(server, working)
        fail(server, failing)
        die(server, dying)


if __name__ == "__main__":
    main()
