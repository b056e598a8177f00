import unittest
from pathlib import Path

from model import MAIN_TASK, SUB_TASK, Call
from scenarios import BINARY, DENIED, INSTRUCTION, MODULES, PROBLEM, Scenarios, SubAgents, program

BUN = program("@oven/bun-linux-*/bin/bun")


class Omp(Scenarios, SubAgents, unittest.TestCase):
    name = "omp"
    step_tool = "sequential_thinking"
    finish = Call("yield", {"data": "Done."})
    full_context = 190_000

    def configure(self):
        model = {"id": "m", "contextWindow": 200_000, "maxTokens": 4_000}
        provider = {
            "baseUrl": f"{self.model.url}/v1",
            "apiKey": "dummy",
            "api": "openai-completions",
        }
        self.write(
            ".omp/agent/models.yml",
            {
                "providers": {
                    "mock": {
                        **provider,
                        "compat": {"supportsDeveloperRole": True},
                        "models": [model],
                    }
                }
            },
        )
        self.write(
            ".omp/agent/config.yml",
            {
                "disabledProviders": [
                    "ollama",
                    "llama.cpp",
                    "lm-studio",
                    "amazon-bedrock",
                    "google-vertex",
                ],
                "startup": {"checkUpdate": False},
                "async": {"enabled": False},
                "compaction": {"keepRecentTokens": 100, "asyncEnabled": False},
            },
        )
        self.env["DO_NOT_TRACK"] = "1"

    def command(self, *arguments):
        cli = MODULES / "@oh-my-pi/pi-coding-agent/dist/cli.js"
        flags = ["-p", "--model", "mock/m", "--no-title", "--no-lsp"]
        return [BUN, cli, *flags, *arguments]

    def shell(self, command):
        return Call("bash", {"command": command})

    def read(self, file):
        return Call("read", {"path": f"{file}:1-9"})

    def delegate(self):
        return [Call("task", {"context": "None.", "tasks": [{"agent": "task", "task": SUB_TASK}]})]

    def test_a_sub_agent_has_its_own_count_and_chain(self):
        super().test_a_sub_agent_has_its_own_count_and_chain("--seq-thoughts", "1", MAIN_TASK)

    def test_a_plan_recalls(self):
        plan = Call("write", {"path": "local://fix-plan.md", "content": PROBLEM})
        self.check_recall_at_a_plan([plan])

    def test_the_flag_gives_three_thoughts_kept_in_memory(self):
        self.env["SEQTHINK_STORE"] = "memory"
        steps = [
            self.step(f"Part {n}.", thoughtNumber=n, totalThoughts=3, nextThoughtNeeded=n < 3)
            for n in [1, 2, 3]
        ]
        search = Call("sequential_search", {"query": "part"})
        conclude = Call("sequential_conclude", {"conclusion": "It is 4."})
        agent = self.converse(
            [steps[0], "4", steps[1], "4", steps[2], conclude, search, "4"],
            "--seq-thoughts",
            "3",
            "Calc.",
        )
        roles = [it["role"] for it in agent.requests[0]["messages"] if INSTRUCTION in str(it)]
        self.assertEqual(roles, ["developer"])
        self.assertEqual(len(agent.requests), 8)
        for text in ['"thoughtHistoryLength":3', '"step_count":3', '"results":[{']:
            self.assertIn(text, agent.heard(-1))
        self.assertEqual(list(self.home.rglob("seqthink.db")), [])

    def test_the_command_blocks_bash_for_each_prompt(self):
        steps = [self.step(f"Part {n}.") for n in range(5)]
        moves = [
            self.shell("ls"),
            *steps,
            self.touch("first"),
            "Done.",
            self.touch("second"),
            *["Done."] * 4,
        ]
        agent = self.converse(
            [*moves, self.touch("third"), "Done."],
            "/seqthink 5",
            "/seqthink many",
            "Run ls",
            "Again",
            "/seqthink 0",
            "And again",
        )
        self.assertIn(f"{DENIED} Distinct steps so far: 0 of 5.", agent.heard(1))
        self.assertEqual(self.touched(), ["first", "third"])
        self.assertIn('/seqthink N: "many" is not a whole number', self.output)

    def test_the_package_installs_with_bun_and_finds_the_binary_on_the_path(self):
        self.seqthink("setup", "omp", "--remove")
        self.write(".omp/plugins/package.json", {"name": "omp-plugins", "private": True})
        package = Path(__file__).parents[2] / "crates/hosts/integrations/omp"
        self.execute([BUN, "add", "--cwd", self.home / ".omp/plugins", f"file:{package}"])
        self.env["PATH"] += f":{Path(BINARY).parent}"
        self.converse([self.step("One."), "Done."])
        self.assertEqual(self.chains(), [["One."]])
