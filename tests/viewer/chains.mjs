// Made-up chains, in the export format.

import { createHash, randomUUID } from "node:crypto";

export class Chain {
  #entries = [];
  /** The position of each step. */
  #steps = [];

  constructor(name, author = "claude-code", minutesAgo = 0) {
    Object.assign(this, { name, author, at: new Date(Date.now() - minutesAgo * 60_000) });
    this.id = `ch_${createHash("sha256").update(name).digest("hex").slice(0, 16)}`;
  }

  #add(fields) {
    const { at, author } = this;
    this.#entries.push({ position: this.#entries.length + 1, at, author, ...fields });
    return this;
  }

  /** `from` and `revises` are step numbers. */
  step(text, { from, revises, ...fields } = {}) {
    const pointer = (number) => number && { number, position: this.#steps[number - 1] };
    const number = this.#steps.push(this.#entries.length + 1);
    const links = { branch_from: pointer(from), revises: pointer(revises), is_revision: !!revises };
    const step = { kind: "step", number, total: number, text, next_needed: true };
    return this.#add({ ...step, ...links, ...fields });
  }

  tool(text, tool, parameters, result, fields = {}) {
    this.step(text, { tool_call: { tool, parameters, dispatched: true }, ...fields });
    const [step, number] = [this.#entries.length, this.#steps.length];
    const content = [{ type: "text", text: result }];
    return this.#add({ kind: "outcome", step, number, success: true, millis: 412, content });
  }

  conclude(title, text) {
    const [artifact, step_count] = [randomUUID(), this.#steps.length];
    return this.#add({ kind: "conclusion", artifact, title, text, save_as: "plan", step_count });
  }

  jsonl() {
    const header = { seqthink: 1, chain: this.id, name: this.name, entries: this.#entries.length };
    return [header, ...this.#entries].map((line) => JSON.stringify(line)).join("\n");
  }
}

export function linear() {
  return new Chain("flaky-login-test", "codex", 190)
    .step("`login.spec.ts` fails about one run in twelve on CI, and never locally.")
    .step(
      "Three things differ on CI:\n\n1. Two cores, not ten\n2. A cold module cache\n3. The clock is in **UTC**",
    )
    .tool(
      "Reproduce it under load first.",
      "run_tests",
      { file: "login.spec.ts", repeat: 50, cpus: 1 },
      "46 passed, 4 failed\n  expected /dashboard, got /login",
    )
    .step(
      "The test clicks before the session cookie is set:\n\n```ts\nawait page.click('#submit');\nawait page.goto('/dashboard'); // races the POST\n```",
      {
        decided: "Wait for the response, never for a time",
        files: [{ path: "e2e/login.spec.ts" }],
      },
    )
    .conclude(
      "The login test races its own POST",
      "Await the `/session` response before navigating.\n\n| | Before | After |\n|-|-|-|\n| Failures in 500 runs | 41 | 0 |",
    );
}

export function branched() {
  const codex = { author: "codex" };
  return new Chain("slow-invoice-export", "claude-code", 12)
    .step("The invoice export takes **41 s** for large customers, and times out at 30 s.")
    .step("Rendering the PDF is the likely cost.")
    .step("A cached export is stale as soon as a refund lands.", {
      branch: "cache",
      from: 1,
      ruled_out: "Caching whole exports in Redis",
    })
    .step("The profile disagrees: 94% of the time is one query on `line_items`.", { revises: 2 })
    .step("The planner scans all 38M rows, as `invoice_id` has no index.", {
      branch: "index",
      from: 4,
      ...codex,
    })
    .step("Fetch in pages of 500, and stream the file.", { branch: "stream", from: 4 })
    .step("On a copy of production the query drops to 180 ms.", {
      branch: "index",
      decided: "Index line_items (invoice_id)",
      ...codex,
    })
    .step("`OFFSET` paging scans again for each page.", { branch: "offset", from: 6 })
    .step("A replica would only move the scan elsewhere.", {
      branch: "replica",
      from: 4,
      ruled_out: "Reading from a replica",
    })
    .step("Page 76 alone takes 9 s.", { branch: "offset", ruled_out: "Paging with OFFSET" })
    .step("Memory stays flat with a cursor.", { branch: "stream", decided: "Stream by cursor" })
    .conclude(
      "Index line_items and stream the export",
      "Build the index without locking writes:\n\n```sql\nCREATE INDEX CONCURRENTLY ON line_items (invoice_id);\n```",
    );
}

export function long(steps, name = `migration-${steps}`) {
  const chain = new Chain(name, "opencode", 60 * 26);
  for (let number = 1; number <= steps; number++) {
    const fields = {
      17: { branch: `retry-${number}`, from: number - 2 },
      18: { branch: `retry-${number - 1}`, ruled_out: `Converting module ${number} by regex` },
      25: { revises: number - 5 },
      33: { decided: `Keep the public types of module ${number}` },
    };
    const text = `Move module ${number} to the new client. Its ${(number * 7) % 23} call sites compile, and \`cargo test\` passes.`;
    chain.step(
      number === 1 ? "Migrate every module to the async client." : text,
      fields[number % 40],
    );
  }
  return chain;
}

/** Texts that try to become markup, in HTML, Markdown or Mermaid. */
export const HOSTILE = [
  "<script>alert(1)</script>",
  '"><img src=x onerror=alert(2)>',
  "![pixel](http://tracker.invalid/p.png)",
  "[click](javascript:alert(3)) <javascript:alert(4)>",
  "</title></style><style>*{display:none}</style>",
  '"] --> x["y"]; click s1 call alert()',
  "%%{init: {'theme':'dark'}}%% end",
  "direction LR style a:#f00; #quot; &lt;",
  "`**a**` $$x^2$$ fa:fa-car www.example.invalid",
  "1. 接続 | {{x}} \\n ¶ß",
];

export function hostile() {
  const chain = new Chain(HOSTILE[0], HOSTILE[1]).step(HOSTILE[4]);
  for (const text of HOSTILE) {
    chain.step(text, {
      branch: text,
      from: 1,
      author: text,
      next_step: text,
      files: [{ path: text }],
    });
    chain.step("Why.", { decided: text });
    chain.tool("Try.", text, { [text]: text }, text, { ruled_out: text });
  }
  return chain.conclude(HOSTILE[4], HOSTILE.join("\n\n"));
}

/** What agents write without fences. */
export const UNFENCED = [
  "[ERROR]: timeout in pkg/__init__.py, at 2*n*m calls to C:\\Users\\me\\.config",
  "- retries = 3\n+ retries = 5",
  `<analysis>\n${"The pool is drained by one slow query. ".repeat(12)}\n</analysis>`,
];

export function unfenced() {
  return new Chain("as-written")
    .step(UNFENCED.join("\n\n"), { decided: "Keep pkg/__init__.py" })
    .step("| id | type | set |\n|-|-|-|\n| name | `string | null` | **yes** |")
    .step("المشكلة في `--max-size=(10)` هنا.\n\nThe fix is small.\n\n```sh\nrun(1);\n```", {
      ruled_out: "זה לא עובד!",
    });
}
