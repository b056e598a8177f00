"""The plugin's part of scripts/bench: each tool in an Extism host, as a chain grows."""

import json
import random
import statistics
import time

from hosts import CONCLUDE, RESUME, STEP, Plugin

SIZES = [10, 1_000, 10_000]
dice = random.Random(1)


def text():
    return " ".join("".join(dice.choices("aeioubdklmnst", k=5)) for _ in range(50))


def filled(steps):
    plugin = Plugin()
    for _ in range(steps):
        plugin.call(STEP, thought=text(), chainId="c")
    return plugin


def micros(plugin, tool, arguments):
    message = json.dumps({"request": {"name": tool, "arguments": arguments}})
    start = time.perf_counter()
    answer = plugin.instance.call("call_tool", message)
    elapsed = time.perf_counter() - start
    assert not json.loads(answer)["isError"], answer
    return elapsed * 1e6


plugins = [filled(steps) for steps in SIZES]
print("| Steps in the chain |", " | ".join(map(str, SIZES)), "|")
print("| --- |" + " ---: |" * len(SIZES))
for name, tool, arguments in [
    ("A resume page", RESUME, lambda: {"chain_id": "c", "from_step": 1}),
    ("A chain's brief", RESUME, lambda: {"chain_id": "c", "view": "brief"}),
    ("A step", STEP, lambda: {"thought": text(), "chainId": "c"}),
    ("A conclusion", CONCLUDE, lambda: {"conclusion": text(), "chain_id": "c"}),
]:
    rounds = [[micros(plugin, tool, arguments()) for plugin in plugins] for _ in range(75)]
    medians = (statistics.median(samples) for samples in zip(*rounds, strict=True))
    print(f"| {name} |", " | ".join(f"{median:.0f} µs" for median in medians), "|")
