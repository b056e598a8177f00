import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { branched } from "./chains.mjs";
import { Sandbox } from "./support.mjs";

test("every page and tail work on PostgreSQL, and outlast its restart", async (t) => {
  const sandbox = new Sandbox({ SEQTHINK_STORE: process.env.POSTGRES_URL });
  t.after(() => sandbox.close());
  const chain = branched();
  sandbox.add(chain);
  const [home, tail] = [await sandbox.view(), sandbox.start(["tail", "--json", "-n", "1"])];
  const read = async (path) => (await fetch(home + path)).text();
  const followed = async () => JSON.parse(await tail.line());
  assert.equal((await followed()).kind, "conclusion");
  for (const path of ["", "findings", "search?q=index", `${chain.id}?step=7`]) {
    assert.match(await read(path), /Index line_items/, path);
  }

  execFileSync("bash", ["-c", "restart_postgres"]);
  await (await sandbox.agent("ada"))({ chainId: chain.name, thought: "After the restart." });
  assert.equal((await followed()).text, "After the restart.");
  assert.match(await read(chain.id), /After the restart/);
});
