"""The real binary in a scratch home, and the throwaway server of tools.sh."""

import json
import os
import secrets
import subprocess
import tempfile
import unittest
from pathlib import Path

BINARY = os.environ["SEQTHINK_BINARY"]
PASSWORD = os.environ["POSTGRES_PASSWORD"]
SERVER_HOME = Path(os.environ["POSTGRES_HOME"])


def shell(script, *arguments):
    command = ["bash", "-c", script, "-", *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def admin(*statements):
    return shell('postgres_admin "$@"', *(f"--command={sql}" for sql in statements))


def new_database():
    return shell('postgres_database "$1"', f"test_{secrets.token_hex(8)}")


class User:
    """Someone with a home folder of their own, who works on the project `shop`."""

    def __init__(self, test: unittest.TestCase, store=None):
        self.test = test
        self.home = Path(test.enterContext(tempfile.TemporaryDirectory()))
        environment = {
            "HOME": str(self.home),
            "SEQTHINK_STORE": store or str(self.home / "store.db"),
            "SEQTHINK_PROJECT": "shop",
            "SEQTHINK_AGENT": "ann",
        }
        self.options = {"env": environment, "cwd": self.home, "encoding": "utf-8"}

    def attempt(self, *arguments, stdin=""):
        command = [BINARY, *arguments]
        done = subprocess.run(command, input=stdin, capture_output=True, **self.options)
        self.test.assertNotIn(PASSWORD, done.stdout + done.stderr)
        return done

    def run(self, *arguments, stdin=""):
        done = self.attempt(*arguments, stdin=stdin)
        self.test.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def fail(self, *arguments):
        done = self.attempt(*arguments)
        self.test.assertEqual(done.returncode, 1, done.stdout + done.stderr)
        return done.stderr

    def hook(self, name, **fields):
        event = {"hook_event_name": name, "session_id": "s1", "cwd": str(self.home), **fields}
        return json.loads(self.run("hook", "claude-code", stdin=json.dumps(event)))

    def start(self, *arguments):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        process = subprocess.Popen([BINARY, *arguments], **pipes, **self.options)
        self.test.enterContext(process)
        self.test.addCleanup(process.kill)
        return process


class Agent:
    """A client of the stdio server."""

    def __init__(self, user):
        self.process = user.start()
        client = {"name": "test", "version": "1"}
        self.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)

    def request(self, method, **params):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        print(json.dumps(message), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())["result"]

    def attempt(self, tool, **arguments):
        return self.request("tools/call", name=tool, arguments=arguments)

    def call(self, tool, **arguments):
        result = self.attempt(tool, **arguments)
        assert not result["isError"], result
        return result["structuredContent"]

    def step(self, thought, **arguments):
        return self.call("sequentialthinking", thought=thought, **arguments)
