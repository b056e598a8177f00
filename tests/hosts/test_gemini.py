import unittest

from model import MAIN_TASK, Call
from scenarios import PROBLEM, Plugins, Scenarios, program


class Gemini(Scenarios, Plugins, unittest.TestCase):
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
        mode = [] if "--approval-mode" in arguments else ["--yolo"]
        return [program(".bin/gemini"), "-m", "gemini-2.5-flash", *mode, "-p", *arguments]

    def shell(self, command):
        return Call("run_shell_command", {"command": command})

    def read(self, file):
        return Call("read_file", {"file_path": str(file)})

    def install_plugin(self, repository):
        self.execute([program(".bin/gemini"), "extensions", "install", "--consent", repository])

    def test_a_plan_recalls(self):
        moves = [
            Call("write_file", {"file_path": "fix.md", "content": PROBLEM}),
            Call("exit_plan_mode", {"plan_filename": "fix.md"}),
        ]
        self.check_recall_at_a_plan(moves, MAIN_TASK, "--approval-mode", "plan")
