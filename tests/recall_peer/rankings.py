"""Ranks texts in each way that mcp-memory-service can, for the `quality` benchmark.

Reads lines of {"texts", "queries"}, and answers each with {way: a ranking per query}. A ranking
is a list of [index of a text, score]. This calls the peer's storage, as its tools give no scores.
"""

import asyncio
import json
import sys
import tempfile

from mcp_memory_service import config
from mcp_memory_service.models.memory import Memory
from mcp_memory_service.storage.sqlite_vec import SqliteVecMemoryStorage
from mcp_memory_service.utils.hashing import generate_content_hash

# The depth also sets how many candidates the hybrid search fuses, and so changes its best hits.
DEPTHS = (10, 100)


class Storage(SqliteVecMemoryStorage):
    async def _persist_access_metadata_batch(self, memories):
        """Skips the log of what was found, which is slow and has no part in these rankings."""


async def rank(texts, queries, folder):
    storage = Storage(f"{folder}/memory.db")
    await storage.initialize()
    for text in texts:
        is_stored, why = await storage.store(Memory(text, generate_content_hash(text)))
        assert is_stored, why

    async def rankings(search, depth):
        found = [await search(query, n_results=depth) for query in queries]
        assert all(found), "the peer logs a failure, and returns nothing"
        return [[[texts.index(it.memory.content), it.relevance_score] for it in f] for f in found]

    ways = {"semantic": await rankings(storage.retrieve, max(DEPTHS))}
    for fusion in ("weighted_average", "rrf"):
        config.MCP_HYBRID_FUSION_METHOD = fusion
        for depth in DEPTHS:
            ways[f"hybrid, {fusion}, top {depth}"] = await rankings(storage.retrieve_hybrid, depth)
    await storage.close()
    return ways


for line in sys.stdin:
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(asyncio.run(rank(**json.loads(line), folder=scratch))), flush=True)
