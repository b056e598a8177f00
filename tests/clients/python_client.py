"""The official Python client, which speaks the stateless era."""

import os
import unittest

from mcp import Client, StdioServerParameters, stdio_client


def connect():
    return Client(stdio_client(StdioServerParameters(command=os.environ["SEQTHINK_BINARY"])))


class PythonClient(unittest.IsolatedAsyncioTestCase):
    async def test_one_agent_concludes_and_the_next_reads_it_back(self):
        async with connect() as first, connect() as second:
            self.assertEqual(first.protocol_version, "2026-07-28")
            self.assertIn("sequential_resume", first.instructions)
            self.assertEqual(len((await first.list_tools()).tools), 4)
            for number, thought in enumerate(["Logins fail.", "The cookie is dropped."], 1):
                step = await first.call_tool("sequentialthinking", {"thought": thought})
                self.assertEqual(step.structured_content["thoughtNumber"], number)
            concluded = await first.call_tool("sequential_conclude", {"conclusion": "Forward it."})

            artifact = {"artifact_id": concluded.structured_content["artifact_id"]}
            resumed = await second.call_tool("sequential_resume", artifact)
            self.assertIn("The cookie is dropped.", resumed.structured_content["prior_content"])
            brief = await second.read_resource("seqthink://brief")
            self.assertIn("Forward it.", brief.contents[0].text)
            self.assertTrue((await second.call_tool("sequentialthinking", {})).is_error)
            too_long = {"thought": "x" * (9 << 20)}
            self.assertTrue((await second.call_tool("sequentialthinking", too_long)).is_error)


if __name__ == "__main__":
    unittest.main()
