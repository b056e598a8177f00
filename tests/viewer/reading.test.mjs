// What is shown, where the reader is, and correcting the record: in each browser.

import assert from "node:assert/strict";
import { after, afterEach, before, describe, test } from "node:test";
import { branched, Chain, long, UNFENCED, unfenced } from "./chains.mjs";
import { focusOn, inView, launch, launchFirefox, open, Sandbox } from "./support.mjs";

const topOf = (page, id) =>
  page.evaluate((id) => document.getElementById(id).getBoundingClientRect().top, id);

/** Where the first and the last character of an element's text are drawn. */
function ends(locator) {
  return locator.evaluate((element) => {
    const boxOf = (node, at) => {
      const range = document.createRange();
      range.setStart(node, at);
      range.setEnd(node, at + 1);
      return range.getBoundingClientRect().left;
    };
    const { firstChild, lastChild } = element;
    return { first: boxOf(firstChild, 0), last: boxOf(lastChild, lastChild.length - 1) };
  });
}

for (const [name, start] of Object.entries({ Chromium: launch, Firefox: launchFirefox })) {
  describe(name, () => {
    const chains = { unfenced: unfenced(), branched: branched(), long: long(1000) };
    let sandbox, browser, home, page;
    const visit = async (path) => {
      page = await open(browser, home + path);
    };

    before(async () => {
      sandbox = new Sandbox();
      for (const chain of Object.values(chains)) sandbox.add(chain);
      [browser, home] = await Promise.all([start(), sandbox.view()]);
    });
    afterEach(async () => {
      await page?.close();
      assert.deepEqual(page?.faults.filter((fault) => !fault.includes("404")) ?? [], []);
    });
    after(() => Promise.all([browser?.close(), sandbox.close()]));

    test("text is shown as written, wrapped, and in its own direction", async () => {
      await visit(chains.unfenced.id);
      assert.deepEqual(await page.locator("#s1 .text p").allInnerTexts(), UNFENCED);
      assert.ok(await page.locator("#s1 .text").evaluate((it) => it.scrollWidth <= it.clientWidth));
      const cells = await page.locator("#s2 td").allInnerTexts();
      assert.deepEqual(cells, ["name", "string | null", "yes"]);
      await page.locator("#s2").getByLabel("As written").check();
      assert.match(await page.locator("#s2").innerText(), /`string \| null` \| \*\*yes\*\* \|/);

      for (const [selector, isRightToLeft] of [
        [".text p:nth-child(1)", true],
        [".text p code", false],
        [".text p:nth-child(2)", false],
        [".text pre code", false],
        [".finding > span", true],
      ]) {
        const { first, last } = await ends(page.locator(`#s3 ${selector}`));
        assert.equal(first > last, isRightToLeft, selector);
      }
    });

    test("a finding is withdrawn with a reason, listed, and restored", async () => {
      await visit(chains.branched.id);
      await page.locator("#s3 summary").click();
      await page.locator("#s3").getByLabel("Reason").fill("Refunds now clear it");
      await page.keyboard.press("Enter");
      await page.locator("#s3 .withdrawn").waitFor();
      assert.doesNotMatch(sandbox.run(["brief"]), /Caching whole exports/);

      await page.goto(`${home}findings`);
      await page.getByRole("link", { name: "Withdrawn", exact: true }).click();
      const card = page.locator(".cards > li", { hasText: "Refunds now clear it" });
      await card.getByText("Restore").click();
      await page.locator("#toast", { hasText: "Restored the dead end" }).waitFor();
      assert.equal(await card.count(), 0);
      assert.match(sandbox.run(["export", chains.branched.id]), /"undo":true/);
    });

    test("the place in a long chain outlasts a reload and Back, and keys start from it", async () => {
      await visit(`${chains.long.id}?at=200#s200`);
      await page.waitForFunction(() => {
        const wanted = document.getElementById("s343");
        if (!document.getElementById("s365"))
          return scrollTo(0, document.body.scrollHeight) && false;
        scrollBy(0, wanted.getBoundingClientRect().top - 70);
        return true;
      });
      await page.waitForFunction(() => location.hash === "#s343");
      const isInPlace = async () => {
        await inView(page, "#s343");
        assert.ok(Math.abs((await topOf(page, "s343")) - 70) < 2);
      };
      await page.reload();
      await isInPlace();
      await page.keyboard.press("u");
      await page.locator(".list").waitFor();
      await page.evaluate(() => history.back());
      await isInPlace();

      await page.evaluate(() => {
        navigator.clipboard.writeText = async (text) => {
          window.copied = text;
        };
      });
      await page.keyboard.press("y");
      assert.match(await page.evaluate(() => window.copied), /\?at=343#s343$/);
      await page.keyboard.press("j");
      await focusOn(page, "s343");
      await page.evaluate(() => document.getElementById("s360").scrollIntoView());
      await page.keyboard.press("j");
      await focusOn(page, "s360");
    });

    test("a hit opens at its match, and Back returns to the hit", async () => {
      const chain = new Chain("deep").step(`${"Some more words.\n\n".repeat(900)}The walrus left.`);
      sandbox.add(chain);
      await visit("search?q=walruses");
      await page.locator(".hits mark").click();
      await inView(page, "#s1 mark");
      await page.evaluate(() => history.back());
      await focusOn(page, `${chain.id}-1`);
    });

    test("a row stays under the pointer, and a reader who scrolls up is left there", async () => {
      const agent = await sandbox.agent("ada");
      const write = (thought) => agent({ chainId: chains.long.id, thought });
      await visit("");
      await page.locator(`#${chains.branched.id}`).hover();
      const top = await topOf(page, chains.branched.id);
      await agent({ chainId: "newcomer", thought: "Just arrived." });
      await page.getByText("Paused").waitFor();
      assert.equal(await topOf(page, chains.branched.id), top);
      await page.locator("h1").hover();
      await page.getByText("Just arrived.").waitFor();

      await page.goto(`${home}${chains.long.id}?at=1000#s1000`);
      await write("Followed.");
      await inView(page, "#s1001");
      const followed = await topOf(page, "s1001");
      await page.mouse.wheel(0, -40);
      await page.waitForFunction(
        (top) => document.getElementById("s1001").getBoundingClientRect().top > top + 10,
        followed,
      );
      await write("Not followed.");
      await page.locator("#s1002").waitFor({ state: "attached" });
      assert.ok((await topOf(page, "s1001")) > followed + 10);
    });

    test("a removed chain says so, in its own project", async () => {
      const chain = new Chain("doomed").step("Soon gone.");
      sandbox.add(chain, "other");
      sandbox.add(new Chain("kept").step("Still here."), "other");
      await visit(chain.id);
      sandbox.run(["rm", "--yes", chain.id]);
      await page.getByRole("heading", { name: "This chain was removed" }).waitFor();
      assert.equal(await page.locator("#up").textContent(), "other");
      assert.doesNotMatch(await page.content(), /Soon gone/);
    });
  });
}
