import re
import unittest

from model import MAIN_TASK, SUB_TASK, Call
from scenarios import PROBLEM, Plugins, Scenarios, SubAgents, program


class ClaudeCode(Scenarios, SubAgents, Plugins, unittest.TestCase):
    name = "claude-code"
    full_context = 175_000
    verbose = ("--output-format", "stream-json", "--verbose")

    def configure(self):
        self.env |= {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_AUTO_COMPACT_WINDOW": "200000",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
        }
        self.allowed = "Bash,mcp__seqthink"

    def command(self, *arguments):
        claude = program("@anthropic-ai/claude-code-linux-*/claude")
        return [
            claude,
            "--model",
            "claude-sonnet-4-5",
            "--allowedTools",
            self.allowed,
            "-p",
            *arguments,
        ]

    def shell(self, command):
        return Call("Bash", {"command": command})

    def read(self, file):
        return Call("Read", {"file_path": str(file)})

    def delegate(self):
        task = {"description": "Delegate", "prompt": SUB_TASK, "subagent_type": "general-purpose"}
        return [Call("Agent", {**task, "run_in_background": False})]

    def install_plugin(self, repository):
        claude = self.command()[0]
        plugin = repository / "crates/hosts/integrations/claude-code"
        self.execute([claude, "plugin", "validate", "--strict", plugin])
        self.execute([claude, "plugin", "marketplace", "add", repository])
        self.execute([claude, "plugin", "install", "seqthink@seqthink"])
        self.allowed = "Bash,mcp__plugin_seqthink_seqthink"

    def test_step_and_conclude_work_in_plan_mode(self):
        self.seqthink("gate", "1")
        conclude = Call("sequential_conclude", {"conclusion": "Add the index."})
        moves = [self.step("The join scans the table."), conclude, "Done."]
        agent = self.converse(moves, "--permission-mode", "plan", MAIN_TASK)
        self.assertIn("Plan mode is active", agent.heard(0))
        self.assertIn('"artifact_id"', agent.heard(2))
        self.assertEqual(self.chains(), [["The join scans the table."]])

    def test_a_plan_recalls(self):
        def write_plan(heard):
            file = re.search(r"/\S+/plans/\S+\.md", heard)[0]
            return Call("Write", {"file_path": file, "content": PROBLEM})

        self.env["ENABLE_TOOL_SEARCH"] = "false"
        moves = [write_plan, Call("ExitPlanMode", {})]
        # A headless run has that tool only if it can ask for approval. Here none is given.
        flags = ["--permission-prompt-tool", "stdio", "--permission-mode", "plan"]
        self.check_recall_at_a_plan(moves, *flags, MAIN_TASK)

    def test_news_of_background_work_is_no_new_prompt(self):
        self.seqthink("gate", "1")
        [delegate] = self.delegate()
        delegate.arguments["run_in_background"] = True
        # The sub-agent ends only once its parent has stopped.
        self.write(
            ".claude/stopped.json",
            {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "touch stopped"}]}]}},
        )
        agent = self.converse(
            [self.step("One."), delegate, "Waiting.", self.touch("woken"), "Done."],
            "--settings",
            self.home / ".claude/stopped.json",
            MAIN_TASK,
            sub=[
                self.step("Two."),
                self.shell("until test -e stopped; do sleep 0.1; done"),
                "Done.",
            ],
        )
        self.assertIn("<task-notification>", agent.heard(3))
        self.assertEqual(self.touched(), ["stopped", "woken"])

    def test_an_open_gate_approves_nothing(self):
        self.seqthink("gate", "1")
        self.allowed = "mcp__seqthink"
        agent = self.converse([self.step("One."), self.touch("unapproved"), "Done."])
        self.assertEqual(len(agent.requests), 3)
        self.assertEqual(self.touched(), [])
