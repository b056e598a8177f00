"""On Windows, hosts run a plugin's hooks in PowerShell."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from scenarios import BINARY, INSTRUCTION


class PowerShell(unittest.TestCase):
    def answer(self, event, *folders):
        hooks = json.loads((Path(__file__).parents[2] / "hooks/hooks.json").read_text())["hooks"]
        home, pwsh = self.enterContext(tempfile.TemporaryDirectory()), os.environ["PWSH_FOLDER"]
        env = {
            name: value
            for name, value in os.environ.items()
            if name.startswith(("POWERSHELL_", "DOTNET_"))
        }
        env |= {"HOME": home, "PATH": ":".join([pwsh, "/usr/bin:/bin", *folders])}
        done = subprocess.run(
            ["pwsh", "-NoProfile", "-Command", hooks[event][0]["hooks"][0]["command"]],
            input=json.dumps({"hook_event_name": event, "session_id": "s"}),
            env={**env, "SEQTHINK_THOUGHTS": "1"},
            cwd=home,
            text=True,
            capture_output=True,
            check=True,
        )
        self.assertEqual(done.stderr, "")
        return json.loads(done.stdout)

    def test_a_plugins_hook_runs_the_program_or_says_that_it_is_missing(self):
        self.assertIn("not on PATH", self.answer("SessionStart")["systemMessage"])
        self.assertIn(INSTRUCTION, str(self.answer("BeforeAgent", str(Path(BINARY).parent))))
