// Saves screenshots of the viewer to a folder: node screenshots.mjs FOLDER [NAME...]

import { join } from "node:path";
import { branched, Chain, hostile, linear, long, unfenced } from "./chains.mjs";
import { launch, open, Sandbox } from "./support.mjs";

const [folder, ...chosen] = process.argv.slice(2);
const [sandbox, unused, browser] = [new Sandbox(), new Sandbox(), await launch()];
const chains = { linear: linear(), branched: branched(), long: long(5000), unfenced: unfenced() };
for (const chain of Object.values(chains)) sandbox.add(chain);
const pool = new Chain("接続プール", "gemini-cli", 2900);
sandbox.add(pool.step("接続プールが枯渇する原因を調べる。", { next_needed: false }));
sandbox.add(hostile(), "scratch");
sandbox.run(["retract", chains.linear.id, "4", "--reason", "The redirect is enough to wait for"]);
const home = await sandbox.view();

const dark = { colorScheme: "dark" };
const phone = { viewport: { width: 375, height: 760 }, isMobile: true };
const tall = { viewport: { width: 1200, height: 1320 } };
const shots = {
  readme: [home + chains.branched.id, { viewport: { width: 1184, height: 1080 }, ...dark }],
  linear: [home + chains.linear.id, tall],
  branched: [home + chains.branched.id, tall],
  long: [`${home}${chains.long.id}?at=3138#s3138`, dark],
  phone: [home + chains.branched.id, phone],
  hostile: [home + hostile().id, tall],
  unfenced: [home + chains.unfenced.id],
  list: [home],
  "phone-list": [home, { ...phone, ...dark }],
  findings: [`${home}findings`, dark],
  withdrawn: [`${home}findings?withdrawn`, phone],
  search: [`${home}search?q=index+scans`],
  empty: [await unused.view()],
};
for (const name of chosen.length > 0 ? chosen : Object.keys(shots)) {
  const page = await open(browser, ...shots[name]);
  await page.screenshot({ path: join(folder, `${name}.png`) });
  await page.close();
}
await Promise.all([browser.close(), sandbox.close(), unused.close()]);
