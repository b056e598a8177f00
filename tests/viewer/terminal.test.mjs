// What the commands do only when a person is at the terminal, which `script` stands in for.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { linear, long } from "./chains.mjs";
import { launch, open, Sandbox } from "./support.mjs";

const sandbox = new Sandbox();
after(() => sandbox.close());

async function screenOf(command) {
  const child = sandbox.atTerminal(`stty cols 50 rows 24; ${command}`);
  return Buffer.concat(await child.stdout.toArray()).toString();
}

test("show takes the terminal's width and colours, and heeds NO_COLOR", async () => {
  sandbox.add(linear());
  assert.ok((await screenOf('"$SEQTHINK" show flaky-login-test')).includes("\x1b["));
  const plain = await screenOf('NO_COLOR=1 "$SEQTHINK" show flaky-login-test');
  assert.ok(!plain.includes("\x1b"));
  const widest = Math.max(...plain.split("\r\n").map((line) => line.length));
  assert.ok(widest > 45 && widest <= 50, plain);
});

test("a long export shows progress, apart from what it writes", async () => {
  sandbox.add(long(2500));
  assert.match(await screenOf('"$SEQTHINK" export --format md > all.md'), /Exporting.*%/);
  const written = readFileSync(join(sandbox.home, "all.md"), "utf8");
  assert.equal(written, sandbox.run(["export", "--format", "md"]));
});

test("the browser is started with a ticket that works once, never with the key", async (t) => {
  const [browser, opened] = ["browser", "opened"].map((name) => join(sandbox.home, name));
  const script = `#!/bin/sh\nprintf %s "$1" > "${opened}.new" && mv "${opened}.new" "${opened}"\n`;
  writeFileSync(browser, script, { mode: 0o755 });
  const viewer = sandbox.atTerminal(`BROWSER="${browser}" exec "$SEQTHINK" view`);
  const printed = String(await once(viewer.stdout, "data")).split(/\s/)[0];
  while (!existsSync(opened)) await setTimeout(20);
  const ticket = readFileSync(opened, "utf8");
  assert.ok(!ticket.includes(new URL(printed).pathname.slice(1, -1)));
  const chromium = await launch();
  t.after(() => chromium.close());
  const page = await open(chromium, ticket);
  await page.reload();
  await page.getByText("Live", { exact: true }).waitFor();
  assert.deepEqual([page.url(), page.faults], [printed, []]);
  assert.equal((await fetch(ticket)).status, 403);
  viewer.stdin.write("\x03");
  await once(viewer, "exit");
});
