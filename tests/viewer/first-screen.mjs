// For the benchmark: reads addresses, a line each, and answers with the milliseconds from the start
// of navigation until the page has loaded, run its script and been painted.

import { createInterface } from "node:readline";
import { launch, open } from "./support.mjs";

const browser = await launch();
const page = await open(browser, "about:blank");
for await (const address of createInterface(process.stdin)) {
  await page.goto("about:blank");
  await page.goto(address);
  const millis = await page.waitForFunction(() => {
    const [paint] = performance.getEntriesByName("first-contentful-paint");
    const [{ loadEventEnd }] = performance.getEntriesByType("navigation");
    return document.querySelector(".entry") && paint && Math.max(paint.startTime, loadEventEnd);
  });
  console.log(await millis.jsonValue());
}
await browser.close();
