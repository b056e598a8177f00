import json
import unittest

from model import SUB_TASK, Call
from scenarios import Scenarios, SubAgents, program

CONFIG = """\
model = "m"
model_provider = "mock"
model_auto_compact_token_limit = 100000
check_for_update_on_startup = false

[analytics]
enabled = false

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
wire_api = "responses"
"""


class Codex(Scenarios, SubAgents, unittest.TestCase):
    name = "codex"

    def configure(self):
        self.write(".codex/config.toml", CONFIG.format(url=self.model.url))

    def command(self, *arguments):
        # The flag stands in for the user, who trusts the hooks in an interactive session.
        flags = [
            "--skip-git-repo-check",
            "--dangerously-bypass-hook-trust",
            "--sandbox",
            "workspace-write",
        ]
        return [program("@openai/codex-linux-*/vendor/*/bin/codex"), "exec", *flags, *arguments]

    def shell(self, command):
        return Call("exec_command", {"cmd": command})

    def delegate(self):
        wait = self.shell("until test -e child; do sleep 0.1; done")
        wait.arguments["yield_time_ms"] = 30_000
        return [Call("spawn_agent", {"message": SUB_TASK}), wait]


class CodexCodeMode(Scenarios, unittest.TestCase):
    """OpenAI's own models call every tool from a script."""

    name = "codex"
    configure = Codex.configure

    def command(self, *arguments):
        return Codex.command(self, "--model", "gpt-6-sol", *arguments)

    def ours(self, tool, arguments):
        call = f"tools.mcp__seqthink__{tool}({json.dumps(arguments)})"
        return Call("exec", f"text((await {call}).content[0].text)")

    def shell(self, command):
        return Call("exec", f"text(await tools.exec_command({json.dumps({'cmd': command})}))")
