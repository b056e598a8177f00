#!/usr/bin/env node
// Runs the native binary, and passes on its signals and its exit code.
const fs = require("node:fs");
const { binaryPath } = require("./binary.cjs");

const isWindows = process.platform === "win32";

/** @param {string} message @returns {never} */
function fail(message) {
  console.error(`seqthink: ${message}`);
  process.exit(1);
}

/** @param {string} binary @param {string[]} args */
function runAsChild(binary, args) {
  const child = require("node:child_process").spawn(binary, args, { stdio: "inherit" });
  /** @type {NodeJS.Signals[]} */
  const signals = ["SIGINT", "SIGTERM", "SIGHUP", isWindows ? "SIGBREAK" : "SIGQUIT"];
  for (const signal of signals) {
    // On Windows the console signals the child itself, and `kill` would end it abruptly.
    process.on(signal, () => isWindows || child.kill(signal));
  }
  child.on("error", (error) => fail(`cannot run ${binary}: ${error.message}`));
  child.on("exit", (code, signal) => {
    process.exitCode = code ?? 1;
    if (signal) {
      process.removeAllListeners(signal);
      process.kill(process.pid, signal);
    }
  });
}

try {
  const binary = binaryPath();
  const args = process.argv.slice(2);
  // A failed execve aborts Node, with no chance to say why.
  fs.accessSync(binary, fs.constants.X_OK);
  if (process.execve && !isWindows) {
    // Node is replaced, so it holds no memory and stands in no signal's way.
    process.execve(binary, [binary, ...args], process.env);
  } else {
    runAsChild(binary, args);
  }
} catch (error) {
  fail(error instanceof Error ? error.message : String(error));
}
