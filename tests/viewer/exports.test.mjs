import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { branched, Chain, HOSTILE, hostile, linear, long } from "./chains.mjs";
import { installed, launch, open, Sandbox } from "./support.mjs";

const [sandbox, browser] = [new Sandbox(), await launch()];
after(() => Promise.all([browser.close(), sandbox.close()]));

function exported(chain, format) {
  sandbox.add(chain);
  return sandbox.run(["export", chain.id, "--format", format]);
}

function openHtml(chain) {
  const file = join(sandbox.home, "chain.html");
  writeFileSync(file, exported(chain, "html"));
  return open(browser, pathToFileURL(file).href);
}

/** Mermaid's default `maxTextSize`. Past it, a diagram parses but is not drawn. */
const MOST_CHARACTERS = 50_000;
/** Mermaid drops the spaces at which it wraps a label. */
const squeeze = (text) => text.replaceAll(" ", "");

const mermaidPage = await open(browser, "about:blank");
await mermaidPage.addScriptTag({ path: installed.resolve("mermaid/dist/mermaid.min.js") });

/** The text of each node, once Mermaid has drawn the diagram with its default settings. */
async function draw(diagram) {
  const texts = await mermaidPage.evaluate(async (diagram) => {
    document.body.innerHTML = (await mermaid.render("diagram", diagram)).svg;
    const markup = document.querySelectorAll("foreignObject :not(div, span, p)");
    if (markup.length > 0) throw new Error(`a label became markup: ${markup[0].outerHTML}`);
    return [...document.querySelectorAll(".node")].map((node) => node.textContent);
  }, diagram);
  return texts.map(squeeze);
}

test("the HTML export is one styled file, with a graph and links that work", async () => {
  const page = await openHtml(branched());
  assert.equal(await page.locator("svg.graph").count(), 12);
  assert.ok((await page.locator("svg.graph").first().boundingBox()).height > 50);
  assert.equal(
    await page
      .locator(".entry")
      .first()
      .evaluate((it) => getComputedStyle(it).display),
    "grid",
  );
  await page.getByLabel("As written").first().check();
  assert.match(await page.locator(".entry").first().innerText(), /takes \*\*41 s\*\* for/);
  await page.getByText("revises step 2").click();
  assert.match(await page.locator(":target").textContent(), /Rendering the PDF/);
  assert.deepEqual(page.faults, []);
});

test("untrusted text stays text in the HTML export", async () => {
  const page = await openHtml(hostile());
  assert.equal(await page.title(), HOSTILE[4]);
  assert.equal(
    await page.locator("body :is(script, style, img, a[href^='javascript' i])").count(),
    0,
  );
  assert.deepEqual([...new Set(await page.locator(".finding > span").allTextContents())], HOSTILE);
  assert.deepEqual(page.faults, []);
});

test("Mermaid draws a chain", async () => {
  const nodes = await draw(exported(linear(), "mermaid"));
  assert.equal(nodes.length, 5);
  assert.ok(nodes.includes(squeeze("Conclusion: The login test races its own POST")));
  assert.deepEqual(
    await draw(exported(new Chain("bare").conclude("Only this", "Yes."), "mermaid")),
    [squeeze("Conclusion: Only this")],
  );
});

test("untrusted text stays text in Mermaid", async () => {
  const chain = new Chain("labels").step("Start.");
  for (const text of HOSTILE) chain.step(text, { branch: text, from: 1 });
  const nodes = await draw(exported(chain, "mermaid"));
  const expected = ["Start.", ...HOSTILE].map((text, index) => `${index + 1} · ${text}`);
  assert.deepEqual(nodes.toSorted(), expected.map(squeeze).toSorted());
  assert.deepEqual(mermaidPage.faults, []);
});

test("any chain stays within Mermaid's limits", async () => {
  const worst = new Chain("worst").step("Start.");
  for (let number = 2; number < 700; number++) {
    const links = { branch: `${"<".repeat(40)}${number}`, from: number - 1, revises: number - 1 };
    worst.step("<".repeat(200), { ...links, ruled_out: "<".repeat(200) });
  }
  for (const chain of [worst, long(5000)]) {
    const diagram = exported(chain, "mermaid");
    await mermaidPage.evaluate((diagram) => mermaid.parse(diagram), diagram);
    assert.ok(diagram.length < MOST_CHARACTERS, `${diagram.length} characters`);
  }
});
