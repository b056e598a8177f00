"""The main job, done with any command that starts seqthink: job.py COMMAND [ARGUMENT ...]"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager


@contextmanager
def server(command, **options):
    """A running server, past the handshake."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes, **options) as process:
        client = {"name": "job", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        request(process, "initialize", hello)
        process.stdin.write(b'{"jsonrpc":"2.0","method":"notifications/initialized"}\n')
        process.stdin.flush()
        yield process


def request(process, method, params):
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    process.stdin.write(json.dumps(message).encode() + b"\n")
    process.stdin.flush()
    line = process.stdout.readline()
    assert line, f"{process.args} ended with {process.wait()}"
    return json.loads(line)["result"]


def call(process, tool, **arguments):
    result = request(process, "tools/call", {"name": tool, "arguments": arguments})
    assert not result.get("isError"), result
    return result["structuredContent"]


def main_job(command, **options):
    """One process thinks and concludes. The next finds that work and reads it back."""
    with server(command, **options) as first:
        call(first, "sequentialthinking", thought="The proxy drops the cookie.", thoughtNumber=1)
        artifact = call(first, "sequential_conclude", conclusion="Forward it.")["artifact_id"]
    with server(command, **options) as second:
        resumed = call(second, "sequential_resume", artifact_id=artifact)
        assert "The proxy drops the cookie." in resumed["prior_content"], resumed
        assert call(second, "sequential_search", query="cookie")["results"]
    assert (first.returncode, second.returncode) == (0, 0)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        store = {"SEQTHINK_STORE": os.path.join(scratch, "job.db"), "SEQTHINK_PROJECT": "job"}
        main_job([shutil.which(sys.argv[1]) or sys.argv[1], *sys.argv[2:]], env=os.environ | store)
    print("The main job works.")
