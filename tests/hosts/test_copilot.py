import unittest

from model import SUB_TASK, Call
from scenarios import DENIED, INSTRUCTION, MODULES, Scenarios, SubAgents, program


class Copilot(Scenarios, SubAgents, unittest.TestCase):
    name = "copilot"
    full_context = 199_000

    def configure(self):
        self.env |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_PROVIDER_MAX_PROMPT_TOKENS": "200000",
            "COPILOT_MODEL": "m",
            # It also trusts the folder.
            "COPILOT_ALLOW_ALL": "true",
            # It unpacks itself here, once for all tests.
            "COPILOT_CACHE_HOME": str(MODULES.parent / "copilot-cache"),
        }

    def command(self, *arguments):
        return [program("@github/copilot-linux-*/copilot"), "-p", *arguments]

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run it"})

    def read(self, file):
        return Call("view", {"path": str(file)})

    def delegate(self):
        task = {"name": "sub", "description": "Delegate", "agent_type": "general-purpose"}
        return [Call("task", {**task, "prompt": SUB_TASK})]

    def test_the_hooks_of_other_hosts_stay_silent(self):
        self.seqthink("gate", "1")
        self.seqthink("setup", "copilot", "--remove")
        for host in ["claude-code", "vscode"]:
            self.seqthink("setup", host, "--scope", "project")
        agent = self.converse([self.touch("ungated"), "Done."])
        self.assertEqual(len(agent.requests), 2)

        self.seqthink("setup", "copilot", "--scope", "project")
        (self.project / ".mcp.json").unlink()
        agent = self.converse([self.touch("early"), self.step("One."), self.touch("late"), "Done."])
        self.assertEqual([agent.heard(-1).count(it) for it in [INSTRUCTION, DENIED]], [1, 1])
        self.assertEqual(self.touched(), ["late", "ungated"])
