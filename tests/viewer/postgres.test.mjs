import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { branched } from "./chains.mjs";
import { launch, open, Sandbox } from "./support.mjs";

test("every page and tail work on PostgreSQL, and outlast an outage", async (t) => {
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

  const browser = await launch();
  t.after(() => browser.close());
  const page = await open(browser, home + chain.id);
  execFileSync("bash", ["-c", "halt_postgres"]);
  await page.locator("#trouble", { hasText: "The store cannot be read" }).waitFor();
  assert.equal(await page.locator(".entry").count(), 12);
  const openedMeanwhile = await open(browser, `${home}findings`);
  await openedMeanwhile.getByRole("heading", { name: "The store cannot be read" }).waitFor();
  assert.ok(!(await openedMeanwhile.content()).includes(process.env.POSTGRES_PASSWORD));

  execFileSync("bash", ["-c", "resume_postgres"]);
  await (await sandbox.agent("ada"))({ chainId: chain.name, thought: "After the restart." });
  assert.equal((await followed()).text, "After the restart.");
  await page.getByText("After the restart.").waitFor({ state: "attached" });
  await page.locator("#trouble:empty").waitFor({ state: "attached" });

  const card = openedMeanwhile.locator(".cards > li", { hasText: "Stream by cursor" });
  await card.locator("summary").click();
  await card.locator("button").click();
  await page.locator("#s11 .withdrawn").waitFor();
});
