"""The plugin in an Extism host, and the binary on stdio, behind one interface."""

import functools
import json
import os
import subprocess
import tempfile
from pathlib import Path

from extism.extism import CompiledPlugin
from extism.extism import Plugin as Instance

WASM = Path(os.environ["SEQTHINK_PLUGIN"])
STEP, CONCLUDE, RESUME = "sequentialthinking", "sequential_conclude", "sequential_resume"


# Compiling takes far longer than any test.
@functools.cache
def compiled(mebibytes):
    manifest = {"wasm": [{"path": str(WASM)}], "memory": {"max_pages": mebibytes * 16}}
    return CompiledPlugin(manifest, wasi=False)


class Host:
    def call(self, tool, **arguments):
        """The reply of a call that must succeed."""
        result = self.result(tool, arguments)
        assert not result["isError"], result
        return result["structuredContent"]

    def refusal(self, tool, **arguments):
        """The text of a call that must fail."""
        result = self.result(tool, arguments)
        assert result["isError"], result
        return result["content"][0]["text"]


class Plugin(Host):
    def __init__(self, is_old=False, mebibytes=96):
        self.instance = Instance(compiled(mebibytes))
        self.is_old = is_old

    def send(self, message):
        return json.loads(self.instance.call("call" if self.is_old else "call_tool", message))

    def result(self, tool, arguments):
        request = {"name": tool, "arguments": arguments}
        new = {"request": request, "context": {"id": 1, "_meta": {}}}
        return self.send(json.dumps({"params": request} if self.is_old else new))

    def tools(self):
        export, message = ("describe", "") if self.is_old else ("list_tools", '{"context":{}}')
        return json.loads(self.instance.call(export, message))["tools"]


class Binary(Host):
    def __enter__(self):
        self.home = tempfile.TemporaryDirectory()
        self.process = subprocess.Popen(
            [os.environ["SEQTHINK_BINARY"], "--project", "hyper-mcp", "--agent", "agent"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=self.home.name,
            env={"HOME": self.home.name},
        )
        client = {"name": "test", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        self.request("initialize", hello)
        self.write({"method": "notifications/initialized"})
        return self

    def __exit__(self, *_):
        self.process.communicate()
        self.home.cleanup()

    def write(self, message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def request(self, method, params):
        self.write({"id": 1, "method": method, "params": params})
        return json.loads(self.process.stdout.readline())["result"]

    def result(self, tool, arguments):
        return self.request("tools/call", {"name": tool, "arguments": arguments})

    def tools(self):
        return self.request("tools/list", {})["tools"]
