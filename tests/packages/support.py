"""A scratch home, and an npm registry on loopback that serves the packed packages."""

import json
import os
import shutil
import subprocess
import tarfile
import tempfile
import threading
import unittest
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from job import main_job

DIST = Path(os.environ["DIST"]).resolve()


def packed(pattern):
    [path] = DIST.glob(pattern)
    return path


def manifest_of(tarball):
    with tarfile.open(tarball) as files:
        return json.load(files.extractfile("package/package.json"))


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def npm_registry():
    with tempfile.TemporaryDirectory() as folder:
        handler = partial(QuietHandler, directory=folder)
        with ThreadingHTTPServer(("127.0.0.1", 0), handler) as http:
            url = f"http://127.0.0.1:{http.server_port}"
            for tarball in DIST.glob("npm/*.tgz"):
                Path(folder, tarball.name).symlink_to(tarball)
                manifest = manifest_of(tarball) | {"dist": {"tarball": f"{url}/{tarball.name}"}}
                name, version = manifest["name"], manifest["version"]
                listing = {"dist-tags": {"latest": version}, "versions": {version: manifest}}
                Path(folder, name).write_text(json.dumps({"name": name, **listing}))
            threading.Thread(target=http.serve_forever).start()
            try:
                yield url
            finally:
                http.shutdown()


class InScratchHome(unittest.TestCase):
    def setUp(self):
        # Many homes have a space in their path.
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="a home ")))
        self.env = {"HOME": str(self.home), "PATH": os.environ["PATH"]}

    def options(self, **variables):
        return {"cwd": self.home, "env": self.env | variables}

    def attempt(self, *command):
        captured = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        return subprocess.run(command, **captured, **self.options())

    def output(self, *command):
        done = self.attempt(*command)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def check_setup_outlives_cache(self, command, cache):
        self.output(*command, "setup", "cursor")
        shutil.rmtree(self.home / cache)
        config = json.loads((self.home / ".cursor/mcp.json").read_text())
        registered = config["mcpServers"]["seqthink"]
        main_job([registered["command"], *registered.get("args", [])], **self.options())
