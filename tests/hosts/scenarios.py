"""What must hold in every host. A host's file says how to configure and run it."""

import json
import os
import random
import shutil
import subprocess
import tempfile
from pathlib import Path

from model import MAIN_TASK, Agent, Call, Model

MODULES = Path(os.environ["TOOLS"]) / "hosts/node_modules"
BINARY = os.environ["SEQTHINK_BINARY"]
INSTRUCTION = "seqthink: for each user prompt, record at least"
DENIED = "seqthink: think first."
SENT_BACK = "seqthink: you stopped early."
RELATED = "Earlier work that may bear on this"
AT_FILE = 'earlier findings name "src/pool.rs"'
PROBLEM = "The invoice export deadlocks on the ledger table."


def program(pattern):
    """A host's own binary, from the package for this platform."""
    return str(min(MODULES.glob(pattern), key=lambda path: len(str(path))))


class Scenarios:
    """Mixed into a TestCase, which gives `name`, `configure`, `command` and `shell`."""

    step_tool = "sequentialthinking"
    sends_back = True
    # The token count that makes the host compact.
    full_context = 990_000

    def setUp(self):
        root = Path(self.enterContext(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        self.home, self.project = root / "home", root / "app"
        for folder in [self.home, self.project, root / "tmp"]:
            folder.mkdir()
        self.model = self.enterContext(Model())
        self.addCleanup(self.model.shutdown)
        path = f"{os.environ['TOOLS']}/node/bin:/usr/bin:/bin"
        self.env = {"HOME": str(self.home), "TMPDIR": str(root / "tmp"), "PATH": path}
        # A busy machine must not look like a slow store.
        self.env["SEQTHINK_HOOK_TIMEOUT"] = "60"
        self.configure()
        self.seqthink("setup", self.name)

    def write(self, path, content):
        file = self.home / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content))

    def execute(self, command, stdin=""):
        done = subprocess.run(
            command,
            cwd=self.project,
            env=self.env,
            input=stdin,
            text=True,
            capture_output=True,
            timeout=300,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done

    def seqthink(self, *arguments):
        return self.execute([BINARY, *arguments]).stdout

    def converse(self, moves, *arguments, sub=()):
        """Runs one conversation, in which the model must get to make every move."""
        self.model.main, self.model.sub = Agent(list(moves)), Agent(list(sub))
        done = self.execute(self.command(*(arguments or [MAIN_TASK])))
        self.output = done.stdout + done.stderr
        self.assertNotIn("No tool ends in", self.output)
        self.assertEqual(self.model.main.moves + self.model.sub.moves, [], self.output)
        return self.model.main

    def ours(self, tool, arguments):
        return Call(tool, arguments)

    def step(self, thought, **fields):
        return self.ours(self.step_tool, {"thought": thought, **fields})

    def read(self, file):
        return self.shell(f"cat {file.relative_to(self.project)}")

    def touch(self, name):
        return self.shell(f"touch {name}")

    def touched(self):
        return sorted(path.name for path in self.project.iterdir() if path.is_file())

    def chains(self):
        """The texts of each chain's steps."""
        chains = []
        for line in map(json.loads, self.seqthink("export", "--format", "jsonl").splitlines()):
            if "seqthink" in line:
                chains.append([])
            elif line["kind"] == "step":
                chains[-1].append(line["text"])
        return sorted(chains)

    def record(self, *steps):
        """Saves each step as a chain of its own, as an earlier conversation would have."""
        client = {"name": "earlier", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        requests = [("initialize", hello)] + [
            ("tools/call", {"name": "sequentialthinking", "arguments": {"thoughtNumber": 1, **it}})
            for it in steps
        ]
        lines = [
            json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params})
            for number, (method, params) in enumerate(requests)
        ]
        self.execute([BINARY], stdin="\n".join(lines))

    def check_recall_at_a_plan(self, moves, *arguments):
        self.record({"thought": PROBLEM})
        agent = self.converse([*moves, "Done."], *arguments)
        self.assertNotIn(RELATED, agent.heard(0))
        self.assertEqual(agent.heard(-1).count(RELATED), 1)

    def test_a_prompt_and_a_file_each_recall_once(self):
        file = self.project / "src/pool.rs"
        file.parent.mkdir()
        file.write_text("const SIZE: usize = 4;\n")
        pool = {"thought": "More workers starve the replica.", "ruledOut": "a larger pool"}
        self.record({"thought": PROBLEM}, {**pool, "files": ["src/pool.rs"]})
        file.write_text("const SIZE: usize = 8;\n")
        agent = self.converse([self.read(file), self.read(file), "Done."], PROBLEM)
        self.assertIn("SIZE: usize = 8", agent.heard(1))
        counts = [(agent.heard(n).count(RELATED), agent.heard(n).count(AT_FILE)) for n in range(3)]
        self.assertEqual(counts, [(1, 0), (1, 1), (1, 1)])
        self.assertIn("The file has changed since.", agent.heard(1))

    def test_the_gate_holds_and_the_next_conversation_is_briefed(self):
        self.seqthink("gate", "2")
        first = self.step("The export is slow.")
        agent = self.converse(
            [
                self.touch("at-once"),
                *(["I am done."] if self.sends_back else []),
                first,
                first,
                self.step("This one is refused.", chainId="ch_0123456789abcdef"),
                self.touch("after-one-step"),
                self.step("A cache went stale within a minute.", ruledOut="caching the totals"),
                self.touch("after-two-steps"),
                "Done.",
            ]
        )
        self.assertIn(f"{INSTRUCTION} 2 distinct steps", agent.heard(0))
        self.assertNotIn("earlier work", agent.heard(0))
        self.assertIn(f"{DENIED} Distinct steps so far: 0 of 2.", agent.heard(1))
        self.assertEqual(SENT_BACK in agent.heard(2), self.sends_back)
        self.assertIn(f"{DENIED} Distinct steps so far: 1 of 2.", agent.heard(-1))
        self.assertEqual(len(agent.requests), 8 + self.sends_back)
        self.assertEqual(self.touched(), ["after-two-steps"])
        self.assertEqual(
            self.chains(), [["The export is slow.", "A cache went stale within a minute."]]
        )
        self.assertNotIn("hook failed", self.output)
        self.seqthink("doctor")

        agent = self.converse(
            [self.touch("unthinking"), *["Done."] * (4 if self.sends_back else 1)]
        )
        self.assertIn('"caching the totals" (f_', agent.heard(0))
        self.assertNotIn("went stale", agent.heard(0))
        self.assertIn("export is slow", agent.heard(0))
        self.assertEqual(self.touched(), ["after-two-steps"])
        self.assertEqual(len(agent.requests), 5 if self.sends_back else 2)

    def test_a_full_page_reaches_the_model_uncut(self):
        lines = [f"Finding {n:04}: `pool_{n}` holds {n * 7919} rows." for n in range(1000)]
        self.execute(
            [BINARY, "import", "/dev/stdin"],
            stdin="\n".join(
                map(
                    json.dumps,
                    [
                        {
                            "seqthink": 1,
                            "chain": "ch_00000000000000aa",
                            "name": "long",
                            "entries": 1,
                        },
                        {
                            "position": 1,
                            "at": "2026-01-01T00:00:00Z",
                            "author": "a",
                            "kind": "step",
                            "number": 1,
                            "total": 1,
                            "text": "\n".join(lines),
                            "next_needed": False,
                        },
                    ],
                )
            ),
        )
        resume = self.ours("sequential_resume", {"chain_id": "long", "from_step": 1})
        heard = self.converse([resume, self.touch("ungated"), "Done."]).heard(1)
        reply, _ = json.JSONDecoder().raw_decode(heard[heard.index('{"chain_id":"long","title"') :])
        shown = [line for line in lines if line in reply["prior_content"]]
        self.assertEqual(shown, lines[: len(shown)])
        self.assertGreater(len(json.dumps(reply)), 20_000)
        self.assertIn("next_from_step", reply)
        self.assertEqual(self.touched(), ["ungated"])

    def test_a_compaction_is_followed_by_the_brief(self):
        self.seqthink("gate", "2")
        full = self.step("Two workers wait for it.")
        full.tokens = self.full_context
        agent = self.converse(
            [
                self.step("The lock is held across the retry.", decided="release before retrying"),
                # Gemini CLI compacts only what came before a prompt, which a refused stop gives it.
                *(
                    [f"I am done: {random.Random(1).randbytes(4000).hex()}"]
                    if self.sends_back
                    else []
                ),
                full,
                self.touch("after-compaction"),
                "Done.",
            ]
        )
        self.assertEqual(self.touched(), ["after-compaction"])
        self.assertNotIn("before it was compacted", agent.heard(1))
        _, _, brief = agent.heard(-1).partition("resumed before it was compacted")
        self.assertIn("The lock is held across the retry.", brief)
        self.assertIn("release before retrying", brief)


class SubAgents:
    """For hosts that say which sub-agent is calling. The TestCase also gives `delegate`."""

    finish = "Done."

    def test_a_sub_agent_has_its_own_count_and_chain(self, *arguments):
        if not arguments:
            self.seqthink("gate", "1")
        self.converse(
            [
                self.step("Parent one."),
                *self.delegate(),
                self.step("Parent two."),
                self.touch("parent"),
                "Done.",
            ],
            *arguments,
            sub=[
                self.touch("child-at-once"),
                *(["I am done."] if self.sends_back else []),
                self.step("Child one."),
                self.touch("child"),
                self.finish,
            ],
        )
        self.assertIn(INSTRUCTION, self.model.sub.heard(0))
        self.assertEqual(SENT_BACK in self.model.sub.heard(2), self.sends_back)
        self.assertEqual(self.touched(), ["child", "parent"])
        self.assertEqual(self.chains(), [["Child one."], ["Parent one.", "Parent two."]])


class Plugins:
    """For hosts that install us from the repository. The TestCase gives `install_plugin`."""

    # The flags with which a headless run shows a hook's message.
    verbose = ()

    def test_the_plugin_brings_the_server_and_the_hooks(self):
        # Hosts copy the whole folder, so they get one without the build's output.
        source, copy = Path(__file__).parents[2], self.home / "repository"
        for folder in [".claude-plugin", "crates/hosts/integrations", "hooks"]:
            shutil.copytree(source / folder, copy / folder)
        shutil.copy(source / "gemini-extension.json", copy)
        self.seqthink("gate", "1")
        self.seqthink("setup", self.name, "--remove")
        self.install_plugin(copy)
        self.assertIn("uninstall seqthink", self.seqthink("setup", self.name))

        path = self.env["PATH"]
        self.env["PATH"] += f":{Path(BINARY).parent}"
        agent = self.converse([self.touch("early"), self.step("One."), self.touch("late"), "Done."])
        self.assertEqual([agent.heard(-1).count(it) for it in [INSTRUCTION, DENIED]], [1, 1])
        self.assertEqual(self.touched(), ["late"])
        self.assertEqual(self.chains(), [["One."]])
        self.assertIn("'s server answers", self.seqthink("doctor"))

        # This comes last, since Claude Code does not retry a failed server at its next start.
        self.env["PATH"] = path
        self.converse([self.touch("ungated"), "Done."], MAIN_TASK, *self.verbose)
        self.assertIn("seqthink: the program is not on PATH", self.output)
        self.assertNotIn("command not found", self.output)
        self.assertEqual(self.touched(), ["late", "ungated"])
