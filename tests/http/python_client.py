"""The official Python client over HTTP, in both eras."""

import contextlib
import os
import unittest

import httpx2
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client


@contextlib.asynccontextmanager
async def connect(mode="auto"):
    headers = {"Authorization": f"Bearer {os.environ['TOKEN']}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=120) as http,
        Client(streamable_http_client(os.environ["URL"], http_client=http), mode=mode) as client,
    ):
        yield client


class PythonClient(unittest.IsolatedAsyncioTestCase):
    async def test_one_era_concludes_and_the_other_reads_it_back(self):
        async with connect() as first, connect("legacy") as second:
            self.assertEqual(first.protocol_version, "2026-07-28")
            self.assertLess(second.protocol_version, "2026")
            self.assertIn("sequential_resume", first.instructions)
            self.assertEqual(len((await first.list_tools()).tools), 4)
            chain = {}
            for number, thought in enumerate(["Logins fail.", "The cookie is dropped."], 1):
                step = await first.call_tool("sequentialthinking", {"thought": thought, **chain})
                self.assertEqual(step.structured_content["thoughtNumber"], number)
                chain = {"chainId": step.structured_content["chainId"]}
            conclusion = {"conclusion": "Forward it.", **chain}
            concluded = await first.call_tool("sequential_conclude", conclusion)

            artifact = {"artifact_id": concluded.structured_content["artifact_id"]}
            resumed = await second.call_tool("sequential_resume", artifact)
            self.assertIn("The cookie is dropped.", resumed.structured_content["prior_content"])
            brief = await first.read_resource("seqthink://brief")
            self.assertIn("Forward it.", brief.contents[0].text)

    async def test_a_refusal_reaches_the_caller_with_its_cause(self):
        async with connect() as client:
            with self.assertRaisesRegex(MCPError, "limit of 8 MiB"):
                await client.call_tool("sequentialthinking", {"thought": "x" * (9 << 20)})
            self.assertTrue((await client.call_tool("sequentialthinking", {})).is_error)


if __name__ == "__main__":
    unittest.main()
