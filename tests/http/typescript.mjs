// The official TypeScript client over HTTP. It speaks the era with a handshake.

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";

const require = createRequire(`${process.env.TOOLS}/mcp-npm/`);
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const http = require("@modelcontextprotocol/sdk/client/streamableHttp.js");

async function connect(context, name, token = process.env.TOKEN) {
  const client = new Client({ name, version: "1" });
  const requestInit = { headers: { Authorization: `Bearer ${token}` } };
  const url = new URL(process.env.URL);
  await client.connect(new http.StreamableHTTPClientTransport(url, { requestInit }));
  context.after(() => client.close());
  return client;
}

async function call(client, name, args) {
  return (await client.callTool({ name, arguments: args })).structuredContent;
}

test("one agent concludes, and the next reads it all back", async (context) => {
  const first = await connect(context, "first");
  const errors = [];
  first.onerror = (error) => errors.push(error);
  assert.match(first.getInstructions(), /sequential_resume/);
  assert.equal((await first.listTools()).tools.length, 4);
  await call(first, "sequentialthinking", { thought: "Large uploads fail 🙂".slice(0, -1) });
  const step = await call(first, "sequentialthinking", { thought: "The proxy caps them." });
  assert.equal(step.thoughtNumber, 2);
  const { artifact_id } = await call(first, "sequential_conclude", { conclusion: "Raise it." });
  await first.transport.terminateSession();
  assert.deepEqual(errors, []);

  const second = await connect(context, "second");
  const resumed = await call(second, "sequential_resume", { artifact_id });
  assert.match(resumed.prior_content, /by first.*proxy caps/s);
  assert.equal((await call(second, "sequential_search", { query: "proxies" })).results[0].step, 2);
  const { resources } = await second.listResources();
  assert.match((await second.readResource(resources[0])).contents[0].text, /project uploader/);
});

test("a refusal reaches the caller with its cause", async (context) => {
  await assert.rejects(connect(context, "stranger", "wrong"), /token is unknown/);
  const client = await connect(context, "wordy");
  const tooLong = { thought: "x".repeat(9 << 20) };
  await assert.rejects(call(client, "sequentialthinking", tooLong), /limit of 8 MiB/);
  assert.equal((await call(client, "sequentialthinking", { thought: "Short." })).thoughtNumber, 1);
});
