// The official TypeScript client, which speaks the era with a handshake.

import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

const require = createRequire(`${process.env.TOOLS}/mcp-npm/`);
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { ListRootsRequestSchema } = require("@modelcontextprotocol/sdk/types.js");

async function connect(context, name) {
  mkdirSync("uploader", { recursive: true });
  const client = new Client({ name, version: "1" }, { capabilities: { roots: {} } });
  const roots = [{ uri: pathToFileURL("uploader").href }];
  client.setRequestHandler(ListRootsRequestSchema, () => ({ roots }));
  await client.connect(new StdioClientTransport({ command: process.env.SEQTHINK_BINARY }));
  context.after(() => client.close());
  return client;
}

async function call(client, name, args) {
  const result = await client.callTool({ name, arguments: args });
  assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
  return result.structuredContent;
}

test("one agent concludes, and the next reads it all back", async (context) => {
  const first = await connect(context, "first");
  assert.match(first.getInstructions(), /sequential_resume/);
  assert.equal((await first.listTools()).tools[0].name, "sequentialthinking");
  const cutInsideAnEmoji = "Large uploads fail 🙂".slice(0, -1);
  const thoughts = [cutInsideAnEmoji, "The proxy caps them."];
  const steps = await Promise.all(
    thoughts.map((thought) => call(first, "sequentialthinking", { thought })),
  );
  assert.deepEqual(
    steps.map((step) => step.thoughtNumber),
    [1, 2],
  );
  const { artifact_id } = await call(first, "sequential_conclude", {
    conclusion: "Raise the cap.",
  });

  const second = await connect(context, "second");
  assert.match(
    (await call(second, "sequential_resume", { artifact_id })).prior_content,
    /by first.*proxy caps/s,
  );
  assert.equal((await call(second, "sequential_search", { query: "proxies" })).results[0].step, 2);
  const { resources } = await second.listResources();
  assert.match((await second.readResource(resources[0])).contents[0].text, /project uploader/);
  assert.equal((await second.getPrompt({ name: "think" })).messages[0].role, "user");
  const refused = await second.callTool({
    name: "sequentialthinking",
    arguments: { thought: "x".repeat(9 << 20) },
  });
  assert.equal(refused.isError, true);
});
