import assert from "node:assert/strict";
import { after, afterEach, test } from "node:test";
import { branched, Chain, HOSTILE, hostile, linear, long } from "./chains.mjs";
import { focusOn, inView, launch, open, Sandbox } from "./support.mjs";

const [sandbox, browser] = [new Sandbox(), await launch()];
const chains = { linear: linear(), branched: branched(), long: long(5000), hostile: hostile() };
for (const chain of Object.values(chains)) sandbox.add(chain);
const home = await sandbox.view();

const pages = [];
async function visit(path, options) {
  pages.push(await open(browser, home + path, options));
  return pages.at(-1);
}

afterEach(async () => {
  const used = pages.splice(0);
  await Promise.all(used.map((page) => page.close()));
  assert.deepEqual(
    used.flatMap((page) => page.faults),
    [],
  );
});
after(() => Promise.all([browser.close(), sandbox.close()]));

const style = (locator, name) => locator.evaluate((it, name) => getComputedStyle(it)[name], name);

test("steps are Markdown beside a graph, and a superseded one fades", async () => {
  const page = await visit(chains.branched.id);
  assert.equal(await page.locator("#s1 strong").textContent(), "41 s");
  assert.match(await page.locator(".conclusion pre code").textContent(), /^CREATE INDEX/);
  assert.equal(await style(page.locator("#s1 .text"), "opacity"), "1");
  assert.equal(await style(page.locator("#s2 .text"), "opacity"), "0.5");
  const node = async (id) => (await page.locator(`#${id} .node`).boundingBox()).x;
  assert.ok((await node("s5")) > (await node("s4")), "a branch has a lane of its own");
  assert.equal(await page.locator("#s2 .tip").count(), 1, "the revision points back");
  const boxes = await page
    .locator(".graph")
    .evaluateAll((all) => all.map((it) => it.getBoundingClientRect().toJSON()));
  assert.equal(boxes.length, 12);
  assert.ok(boxes.slice(1).every((box, above) => Math.abs(box.top - boxes[above].bottom) < 1));
});

test("the keyboard reaches chains, steps and search", async () => {
  const page = await visit("?status=concluded");
  for (const key of ["j", "j", "Enter"]) await page.keyboard.press(key);
  await page.waitForURL(home + chains.branched.id);
  for (const [key, id] of [
    ["j", "s1"],
    ["j", "s2"],
    ["G", "s12"],
    ["k", "s11"],
  ]) {
    await page.keyboard.press(key);
    await focusOn(page, id);
  }
  assert.equal(page.url(), `${home}${chains.branched.id}?at=11#s11`);
  await page.keyboard.type("/cookie\n");
  await page.waitForURL(/search/);
  assert.equal(await page.locator("mark").first().textContent(), "cookie");
  for (const key of ["j", "Enter"]) await page.keyboard.press(key);
  await page.waitForURL(`${home}${chains.linear.id}?at=5&q=cookie#s5`);
  await focusOn(page, "s5");
});

test("a link opens any step of a long chain, and scrolling goes on from there", async () => {
  const page = await visit(`${chains.long.id}?at=3138#s3138`);
  await inView(page, "#s3138");
  await page.waitForFunction(() => {
    scrollTo(0, document.body.scrollHeight);
    return document.getElementById("s3420");
  });
  assert.ok((await page.locator(".entry").count()) <= 250);
  await page.waitForFunction(() => {
    scrollTo(0, 0);
    return document.getElementById("s3050");
  });
  await page.getByLabel("Go to step").fill("1234");
  await page.keyboard.press("Enter");
  await page.waitForURL(/at=1234#s1234/);
  await focusOn(page, "s1234");
  await page.keyboard.press("G");
  await inView(page, "#s5000");
});

test("new steps appear, and are followed only by a reader at the end", async () => {
  const [one, other] = [await sandbox.agent("ada"), await sandbox.agent("bob")];
  const list = await visit("");
  await one({ chainId: "live", thought: "Watch this." });
  await list.getByText("Watch this.").waitFor();
  const page = await visit("live");
  for (let number = 2; number <= 70; number++) {
    await other({ chainId: "live", thought: `Finding ${number}.` });
  }
  await inView(page, "#s70");

  await page.evaluate(() => document.getElementById("s20").scrollIntoView({ block: "center" }));
  const top = async () => (await page.locator("#s20").boundingBox()).y;
  const before = await top();
  await one({
    chainId: "live",
    thought: "No.",
    revisesThought: 3,
    branchId: "b",
    branchFromThought: 1,
  });
  await page.locator("#s3.superseded").waitFor();
  assert.ok(Math.abs((await top()) - before) < 2, "the reader keeps their place");
  await page.getByText("1 new").click();
  await inView(page, "#s71");
});

test("a very long step is cut until it is asked for", async () => {
  const chain = new Chain("wordy").step(`${"word ".repeat(9000)}finale`);
  sandbox.add(chain);
  const page = await visit(chain.id);
  assert.doesNotMatch(await page.locator("#s1").textContent(), /finale/);
  await page.getByText("Show all of it").click();
  await page.locator("#s1", { hasText: "finale" }).waitFor();
});

test("untrusted text stays text on every page", async () => {
  sandbox.add(new Chain("elsewhere").step("Hello."), HOSTILE[1]);
  const query = `search?project=&q=${encodeURIComponent(HOSTILE.join(" "))}`;
  const page = await visit("");
  for (const path of ["?project=", "findings", query, chains.hostile.id]) {
    await page.goto(home + path);
    const active = "#page :is(script, style, img, [onerror], a[href^='javascript' i])";
    assert.equal(await page.locator(active).count(), 0, path);
    assert.ok((await page.locator("#page").textContent()).includes(HOSTILE[0]), path);
  }
  const shown = await page.locator(".finding > span").allTextContents();
  assert.deepEqual([...new Set(shown)], HOSTILE);
});

test("it fits a phone, in light and in dark", async () => {
  const page = await visit("", { viewport: { width: 320, height: 640 } });
  for (const path of [
    "",
    "findings",
    "findings?withdrawn",
    "search?q=index",
    chains.linear.id,
    chains.hostile.id,
  ]) {
    await page.goto(home + path);
    assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= 320, path);
  }
  assert.equal(await style(page.locator("body"), "backgroundColor"), "rgb(255, 255, 255)");
  await page.emulateMedia({ colorScheme: "dark" });
  assert.equal(await style(page.locator("body"), "backgroundColor"), "rgb(16, 17, 22)");
});

test("pages work without scripts", async () => {
  const page = await visit(chains.long.id, { javaScriptEnabled: false });
  await page.getByText("Later steps").click();
  await page.getByRole("link", { name: "Step 51", exact: true }).waitFor();
  await page.locator("#s58 summary").click();
  await page.locator("#s58 button").click();
  await page.getByRole("heading", { name: "Withdrew the dead end" }).waitFor();
});

test("the empty state gives way to the first step, and a stopped viewer says so", async (t) => {
  const fresh = new Sandbox();
  t.after(() => fresh.close());
  const page = await open(browser, await fresh.view());
  await page.getByText("seqthink setup claude-code").waitFor();
  fresh.add(new Chain("first").step("The very first."), "elsewhere");
  await page.getByText("The very first.").waitFor();
  await page.keyboard.type("/first\n");
  await page.locator(".hits mark").click();
  await focusOn(page, "s1");
  await fresh.stop();
  await page.getByText("The viewer has stopped").waitFor();
  await fresh.view("--port", new URL(page.url()).port);
  await page.getByText("The viewer was restarted").waitFor();
  await page.close();
});
