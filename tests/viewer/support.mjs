// A scratch store with the real binary around it, and a browser that reports what a page tried.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

export const installed = createRequire(join(process.env.TOOLS, "viewer-npm", "index.js"));

export function launch() {
  return installed("playwright-core").chromium.launch({
    executablePath: process.env.CHROMIUM,
    // No name resolves, so neither the browser nor a page can leave the machine.
    args: ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
}

/** A stock Firefox, over WebDriver BiDi. `run` gives it no network but loopback. */
export function launchFirefox() {
  const options = { channel: "moz-firefox", executablePath: process.env.FIREFOX };
  return installed("playwright-bidi").firefox.launch(options);
}

export const focusOn = (page, id) =>
  page.waitForFunction((id) => document.activeElement.closest("[id]")?.id === id, id);

/** Waits until an element's top is within the viewport. */
export function inView(page, selector) {
  return page.waitForFunction((selector) => {
    const box = document.querySelector(selector)?.getBoundingClientRect();
    return box && box.top >= 0 && box.top < innerHeight;
  }, selector);
}

/** A page, with its errors, dialogs and requests beyond `origin` gathered in `page.faults`. */
export async function open(browser, address, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
  page.setDefaultTimeout(60_000);
  const origin = address.startsWith("http") ? `${new URL(address).origin}/` : address;
  page.faults = [];
  page.on("pageerror", (error) => page.faults.push(error.message));
  page.on(
    "dialog",
    (dialog) => page.faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss(),
  );
  page.on("console", (message) => message.type() === "error" && page.faults.push(message.text()));
  page.on("request", (it) => it.url().startsWith(origin) || page.faults.push(it.url()));
  await page.goto(address);
  return page;
}

export class Sandbox {
  home = mkdtempSync(join(tmpdir(), "seqthink-viewer-"));
  #children = [];
  #options = {
    cwd: this.home,
    env: { HOME: this.home, SEQTHINK_PROJECT: "storefront" },
    maxBuffer: 1 << 30,
  };

  constructor(variables = {}) {
    Object.assign(this.#options.env, variables);
  }

  run(args, input) {
    return execFileSync(process.env.SEQTHINK_BINARY, args, { ...this.#options, input }).toString();
  }

  start(args) {
    const stdio = ["pipe", "pipe", "inherit"];
    const child = spawn(process.env.SEQTHINK_BINARY, args, { ...this.#options, stdio });
    this.#children.push(child);
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    return { child, line: async () => (await lines.next()).value };
  }

  /** Runs a shell command in a pseudo-terminal, with the binary as `$SEQTHINK`. */
  atTerminal(command) {
    const { PATH, SEQTHINK_BINARY } = process.env;
    const env = { ...this.#options.env, PATH, SEQTHINK: SEQTHINK_BINARY, TERM: "xterm" };
    this.#children.push(spawn("script", ["-qec", command, "/dev/null"], { ...this.#options, env }));
    return this.#children.at(-1);
  }

  add(chain, project = "storefront") {
    this.run(["import", "-", "--project", project], chain.jsonl());
  }

  /** Starts a viewer, and gives its address. */
  view(...flags) {
    return this.start(["view", ...flags]).line();
  }

  /** Starts an MCP server, and gives a function that sends it a step. */
  async agent(name) {
    const { child, line } = this.start(["--agent", name]);
    const send = (message) =>
      child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    const clientInfo = { name, version: "1" };
    const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo };
    send({ id: 0, method: "initialize", params });
    await line();
    send({ method: "notifications/initialized" });
    let id = 0;
    return (step) => {
      send({
        id: ++id,
        method: "tools/call",
        params: { name: "sequentialthinking", arguments: step },
      });
      return line();
    };
  }

  async stop() {
    const running = this.#children.splice(0);
    await Promise.all(running.map((child) => child.kill() && once(child, "exit")));
  }

  async close() {
    await this.stop();
    rmSync(this.home, { recursive: true });
  }
}
