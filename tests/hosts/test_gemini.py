import unittest

from model import Call
from scenarios import Scenarios, program


class Gemini(Scenarios, unittest.TestCase):
    name = "gemini"
    full_context = 700_000

    def configure(self):
        self.env |= {
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            "GEMINI_API_KEY": "dummy",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }
        self.write(
            ".gemini/settings.json",
            {
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "privacy": {"usageStatisticsEnabled": False},
                "telemetry": {"enabled": False},
                "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            },
        )

    def command(self, *arguments):
        return [program(".bin/gemini"), "-m", "gemini-2.5-flash", "--yolo", "-p", *arguments]

    def shell(self, command):
        return Call("run_shell_command", {"command": command})
