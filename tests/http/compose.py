"""deploy/compose.yaml with no engine: Compose reads it, and the binary runs with its settings."""

import json
import os
import subprocess
import unittest
import urllib.request
from pathlib import Path

FILE = Path(__file__).parents[2] / "deploy/compose.yaml"


def config(**variables):
    command = [os.environ["COMPOSE"], "--env-file", os.devnull, "-f", FILE, "config"]
    return subprocess.run([*command, "--format", "json"], env=variables, capture_output=True)


class Compose(unittest.TestCase):
    def test_there_is_no_default_password(self):
        self.assertIn(b"POSTGRES_PASSWORD", config().stderr)
        self.assertNotEqual(config().returncode, 0)

    def test_the_server_runs_with_its_settings(self):
        read = config(POSTGRES_PASSWORD=os.environ["POSTGRES_PASSWORD"])
        self.assertEqual(read.stderr, b"")
        services = json.loads(read.stdout)["services"]
        ours = services["seqthink"]
        self.assertTrue(Path(ours["build"]["context"], ours["build"]["dockerfile"]).is_file())
        self.assertNotIn("ports", services["postgres"])
        [port] = ours["ports"]
        self.assertEqual(port["host_ip"], "127.0.0.1")
        settings = ours["environment"]
        self.assertEqual(settings["SEQTHINK_LISTEN"], f"0.0.0.0:{port['target']}")

        database = f"@127.0.0.1:{os.environ['POSTGRES_PORT']}"
        settings["SEQTHINK_STORE"] = settings["SEQTHINK_STORE"].replace("@postgres:5432", database)
        settings |= {"SEQTHINK_LISTEN": "0", "HOME": os.environ["HOME"]}
        command = [os.environ["SEQTHINK_BINARY"], *ours["command"]]
        with subprocess.Popen(command, env=settings, stderr=subprocess.PIPE) as server:
            try:
                address = json.loads(server.stderr.readline())["url"].removesuffix("/mcp")
                probe = ours["healthcheck"]["test"][-1]
                probe = probe.replace(f"http://127.0.0.1:{port['target']}", address)
                self.assertTrue(probe.startswith(address))
                with urllib.request.urlopen(probe) as health:
                    self.assertEqual(json.load(health), {"status": "ok"})
            finally:
                server.terminate()
        self.assertEqual(server.returncode, 0)


if __name__ == "__main__":
    unittest.main()
