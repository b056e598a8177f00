"""The plugin's size, its memory, and input that no host should send."""

import json
import random
import unittest

from hosts import CONCLUDE, RESUME, STEP, WASM, Plugin

LARGE = "a finding " * 100_000


class Limits(unittest.TestCase):
    def test_it_is_at_most_one_mebibyte(self):
        self.assertLessEqual(WASM.stat().st_size, 1 << 20)

    def test_bad_messages_are_errors_and_lose_nothing(self):
        for plugin, field in [(Plugin(), "request"), (Plugin(is_old=True), "params")]:
            plugin.call(STEP, thought="Before.")
            wrapped = [7, [], {}, {"name": 7}, {"name": STEP, "arguments": [1]}]
            messages = [b"", b"\xff\xfe", b"{", b"null", b"[]", b"[" * 100_000, b" " * (9 << 20)]
            wrapped.append({"name": STEP, "arguments": {"thought": "x", "junk": [0] * 2_500_000}})
            for message in messages + [json.dumps({field: it}) for it in wrapped]:
                self.assertTrue(plugin.send(message)["isError"], message[:40])
            self.assertIn("The tools are", plugin.refusal("sequential_search", query="before"))
            self.assertEqual(plugin.call(STEP, thought="After.")["thoughtHistoryLength"], 2)

    def test_no_mix_of_fields_traps(self):
        plugin, dice = Plugin(), random.Random(1)
        values = [None, "", "a", "é" * 300, 0, 1, 2, -1, 1.5, 2**32 - 1, 2**64, True, [], {"a": 1}]
        for tool in plugin.tools():
            fields = list(tool["inputSchema"]["properties"])
            outcomes = set()
            for _ in range(1000):
                noise = {field: dice.choice(values) for field in dice.sample(fields, 2)}
                arguments = {"thought": "A step.", "conclusion": "Done.", "chain_id": "a"} | noise
                outcomes.add(plugin.result(tool["name"], arguments)["isError"])
            self.assertEqual(outcomes, {True, False})

    def test_a_call_that_the_host_stops_does_not_break_the_next(self):
        plugin = Plugin(mebibytes=8)
        with self.assertRaisesRegex(Exception, "oom"):
            plugin.call(STEP, thought="Past the host's memory limit.", junk=[0] * 190_000)
        self.assertEqual(plugin.call(STEP, thought="Afterwards.")["thoughtNumber"], 1)

    def test_the_chains_used_longest_ago_are_dropped(self):
        plugin = Plugin()
        plugin.call(STEP, thought="Still in use.", chainId="kept")
        for number in range(120):
            plugin.call(STEP, thought=LARGE, chainId=f"large-{number}")
            plugin.call(RESUME, chain_id="kept")
        self.assertIn("No chain", plugin.refusal(RESUME, chain_id="large-0"))
        self.assertEqual(plugin.call(RESUME, chain_id="large-110")["step_count"], 1)

    def test_a_full_chain_is_refused_and_kept(self):
        plugin = Plugin()
        for number in range(1, 18):
            plugin.call(STEP, thought=LARGE, thoughtNumber=number, chainId="long")
        self.assertIn("new chain", plugin.refusal(STEP, thought="One more."))
        plugin.call(STEP, thought="A fresh start.", thoughtNumber=1)
        self.assertEqual(plugin.call(RESUME, chain_id="long")["step_count"], 17)

    def test_a_long_chain_pages_to_its_end(self):
        plugin, pages, cursor = Plugin(), [], 1
        plugin.call(STEP, thought=LARGE + "the end", chainId="long")
        while cursor:
            page = plugin.call(RESUME, chain_id="long", from_step=cursor)
            pages.append(page["prior_content"])
            cursor = page.get("next_from_step")
        self.assertIn("the end", pages[-1])

    def test_an_id_from_an_earlier_run_matches_nothing(self):
        earlier, later = Plugin(), Plugin()
        chain = earlier.call(STEP, thought="One task.")["chainId"]
        concluded = earlier.call(CONCLUDE, conclusion="Done.")
        self.assertIsNone(concluded["created_at"])
        later.call(STEP, thought="Another task.")
        later.call(CONCLUDE, conclusion="Done.")
        self.assertIn("No chain", later.refusal(RESUME, chain_id=chain))
        self.assertIn("No chain", later.refusal(RESUME, artifact_id=concluded["artifact_id"]))
