import unittest

from model import SUB_TASK, Call
from scenarios import Scenarios, SubAgents, program


class Opencode(Scenarios, SubAgents, unittest.TestCase):
    name = "opencode"
    sends_back = False

    def configure(self):
        off = ["MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"]
        self.env |= {f"OPENCODE_DISABLE_{feature}": "1" for feature in off}
        # It installs its plugin library before it loads any plugin, and would retry for a minute.
        self.env |= {"npm_config_offline": "true", "PWD": str(self.project)}
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": "dummy"},
            "models": {"m": {"limit": {"context": 200_000, "output": 4_000}}},
        }
        config = {"model": "mock/m", "provider": {"mock": provider}, "enabled_providers": ["mock"]}
        self.write(".config/opencode/opencode.json", {**config, "share": "disabled"})

    def command(self, *arguments):
        return [program("opencode-linux-*/bin/opencode"), "run", *arguments]

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run it"})

    def read(self, file):
        return Call("read", {"filePath": str(file)})

    def delegate(self):
        return [
            Call(
                "task", {"description": "Delegate", "prompt": SUB_TASK, "subagent_type": "general"}
            )
        ]
