"""One set of transcripts gives the same replies from the plugin and from the binary."""

import json
import re
import unittest

from hosts import CONCLUDE, RESUME, STEP, Binary, Plugin


def step(thought, number=None, **fields):
    return STEP, {"thought": thought, "thoughtNumber": number, **fields}


# Each transcript comes with text that its replies must hold. "$name" is that field's last value.
TRANSCRIPTS = {
    "a chain is revised, branched, concluded, resumed and continued": (
        [
            step("The nightly export times out.", 1, totalThoughts=2),
            step("The join on invoices is slow.", 2, decided="Profile the join"),
            step("It is the sort, not the join.", 3, revisesThought=2),
            step("Try streaming the rows.", 4, branchFromThought=3, branchId="stream"),
            step("An index removes the sort.", 5, nextThoughtNeeded=False),
            (CONCLUDE, {"conclusion": "Add an index on created_at.", "save_as": "task"}),
            (RESUME, {"artifact_id": "$artifact_id"}),
            step("The index is deployed.", 1),
            (RESUME, {"chain_id": "$chainId", "view": "brief"}),
        ],
        ["stream", "Add an index on created_at."],
    ),
    "loose spellings and the other dialects": (
        [
            step("Quoted values.", "1", totalThoughts="3", nextThoughtNeeded="FALSE"),
            step("Filler.", 2.0, branchId="none", revisesThought=0, unknown={"x": 1}),
            step("Cut inside an emoji: \ud83d, and whole: \U0001f600 漢字", 3),
            (STEP, '{"thought": "Arguments as a JSON string."}'),
            ("sequential_thinking", {"thought": "Kodegen.", "thought_number": 5}),
            ("sequential_think", {"thought": "ZeroDB.", "chain_id": "named", "is_final": True}),
            ("interleaved-thinking", {"thought": "Run it.", "toolCall": {"toolName": "ls"}}),
            (RESUME, {"chain_id": "named"}),
        ],
        ["session_id", "steps_so_far", "not_executed"],
    ),
    "every notice": (
        [
            step("After a restart.", 4),
            step("A missing step.", 5, revisesThought=9),
            step("A missing step.", 5, revisesThought=9),
            step("The key is ghp_" + "a1B2" * 9, 6),
            step("It lost writes on failover.", 7, ruledOut="Redis for the session cache"),
            (RESUME, {}),
            step("Let's use Redis for the session cache.", 1),
        ],
        ["guessed_chain", "unknown_step", "repeat", "redacted", "dead_end"],
    ),
    "refusals store nothing": (
        [
            (STEP, None),
            step("  "),
            step("A bad number.", "soon"),
            step("x" * ((1 << 20) + 1)),
            step("No such id.", chainId="ch_0123456789abcdef"),
            (CONCLUDE, {}),
            (RESUME, {"chain_id": "nowhere"}),
            step("The first that is kept."),
        ],
        ["1 MiB", '"thoughtHistoryLength": 1'],
    ),
    "sub-agents keep their own chains": (
        [
            step("Audit the parser.", 1, seqthink_caller="a"),
            step("Audit the store.", 1, seqthink_caller="b"),
            step("The parser is fine.", 2, seqthink_caller="a"),
            (RESUME, {"chain_id": "$chainId"}),
        ],
        ['"step_count": 2'],
    ),
}

IDS = re.compile(r"ch_[0-9a-f]{16}|f_[0-9a-f]{10}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# The plugin has no clock.
TIMES = re.compile(r'(?<=_at": )"[^"]*"')
DATES = re.compile(r"(?:,| on)? \d{4}-\d\d-\d\d")


def play(host, calls):
    """The replies, with ids numbered in order of appearance, and no times."""
    latest, ids, replies = {}, {}, []
    for tool, arguments in calls:
        if isinstance(arguments, dict):
            known = {f"${field}": value for field, value in latest.items()}
            arguments = {name: known.get(str(it), it) for name, it in arguments.items()}
        result = host.result(tool, arguments)
        [content] = result["content"]
        reply = content["text"]
        if not result["isError"]:
            assert json.loads(reply) == result["structuredContent"]
            latest |= result["structuredContent"]
            reply = json.dumps(result["structuredContent"])
        reply = IDS.sub(lambda it: f"ID{ids.setdefault(it[0], len(ids))}", reply)
        replies.append((result["isError"], DATES.sub("", TIMES.sub("null", reply))))
    return replies


class Transcripts(unittest.TestCase):
    maxDiff = None

    def test_replies_match_the_binary(self):
        for name, (calls, expected) in TRANSCRIPTS.items():
            with self.subTest(name), Binary() as binary:
                replies = play(binary, calls)
                for text in expected:
                    self.assertIn(text, "\n".join(reply for _, reply in replies))
                self.assertEqual(play(Plugin(), calls), replies)
                self.assertEqual(play(Plugin(is_old=True), calls), replies)

    def test_tools_match_the_binary_and_say_how_long_chains_last(self):
        with Binary() as binary:
            native = {tool["name"]: tool for tool in binary.tools()}
        tools = Plugin().tools()
        self.assertEqual(Plugin(is_old=True).tools(), tools)
        self.assertEqual([tool["name"] for tool in tools], [STEP, CONCLUDE, RESUME])
        for tool in tools:
            self.assertIn("only as long as the host", tool["description"])
            for field in ["inputSchema", "annotations"]:
                self.assertEqual(tool[field], native[tool["name"]][field])
