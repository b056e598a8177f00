// seqthink between the official TypeScript client and real servers.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { test } from "node:test";

const { TOOLS, SEQTHINK_BINARY } = process.env;
const sdk = (path) => createRequire(`${TOOLS}/mcp-npm/`)(`@modelcontextprotocol/sdk/${path}.js`);
const { Client } = sdk("client/index");
const { StdioClientTransport } = sdk("client/stdio");
const { McpServer } = sdk("server/mcp");
const { StreamableHTTPServerTransport } = sdk("server/streamableHttp");

async function connect(context, mcpServers) {
  writeFileSync("servers.json", JSON.stringify({ mcpServers }));
  const client = new Client({ name: "tester", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: SEQTHINK_BINARY, args: ["--upstream", "servers.json"] }),
  );
  context.after(() => client.close());
  const call = async (name, args) =>
    (await client.callTool({ name, arguments: args })).structuredContent;
  const run = async (toolName, parameters, metadata) => {
    const step = { thought: `Try ${toolName}.`, toolCall: { toolName, parameters, metadata } };
    return (await call("interleaved-thinking", step)).toolResult;
  };
  return { client, call, run };
}

test("the filesystem server reads and writes real files", async (context) => {
  mkdirSync("files");
  const main = `${TOOLS}/upstream/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js`;
  const allowedTools = ["read_text_file", "write_file", "list_directory"];
  const { call, run } = await connect(context, {
    fs: { command: "node", args: [main, "files"], allowedTools },
  });

  const listing = (await run("list_tools")).content[0].text;
  assert.equal(listing.split("\n").length, 3);
  assert.match(listing, /^write_file\(path: string, content: string\): /m);

  const path = resolve("files/notes.txt");
  const [, read] = await Promise.all([
    run("write_file", { path, content: "quokka" }),
    run("read_text_file", { path }),
  ]);
  assert.equal(readFileSync(path, "utf8"), "quokka");
  assert.deepEqual(read.content, [{ type: "text", text: "quokka" }]);

  assert.match((await run("read_text_file", { path: resolve("files/none") })).error, /ENOENT/);
  assert.match((await run("read_text_file", {})).error, /path/);
  assert.match((await run("read_file", { path })).error, /closest names are read_text_file/);

  writeFileSync(path, "a wombat\n".repeat(500_000));
  assert.match(
    (await run("read_text_file", { path })).content[0].text,
    /^a wombat.*of 4500000 bytes cut\.\]$/s,
  );
  assert.equal((await call("sequential_search", { query: "wombat" })).results.length, 1);
});

test("a Python server is spoken to in the newer protocol", async (context) => {
  const python = {
    command: `${TOOLS}/mcp-python/bin/python`,
    args: [`${import.meta.dirname}/python_server.py`],
  };
  const { run } = await connect(context, { python });
  assert.equal((await run("era")).content[0].text, "2026-07-28");
});

test("an HTTP server with sessions hears of a time-out, and may forget its session", async (context) => {
  const sessions = new Map();
  const cancelled = Promise.withResolvers();
  const openSession = async () => {
    const server = new McpServer({ name: "web", version: "1" });
    server.registerTool("who", {}, ({ requestInfo }) => ({
      content: [{ type: "text", text: requestInfo.headers["x-badge"] }],
    }));
    server.registerTool(
      "stall",
      {},
      ({ signal }) => new Promise(() => signal.addEventListener("abort", cancelled.resolve)),
    );
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => sessions.set(id, transport),
      onsessionclosed: (id) => sessions.delete(id),
    });
    await server.connect(transport);
    return transport;
  };
  const http = createServer(async (request, response) => {
    const id = request.headers["mcp-session-id"];
    const session = id ? sessions.get(id) : await openSession();
    await (session ? session.handleRequest(request, response) : response.writeHead(404).end());
  }).listen(0, "127.0.0.1");
  await once(http, "listening");
  context.after(() => http.close().closeAllConnections());
  const url = `http://127.0.0.1:${http.address().port}/mcp`;
  const { client, run } = await connect(context, {
    web: { type: "http", url, headers: { "X-Badge": "7" } },
  });

  assert.equal((await run("who")).content[0].text, "7");
  assert.match((await run("stall", {}, { timeout: 1000 })).error, /timed out/);
  await cancelled.promise;
  sessions.clear();
  assert.equal((await run("who")).content[0].text, "7");
  await client.close();
  assert.equal(sessions.size, 0);
});
