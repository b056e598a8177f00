// Runs seqthink: once for each hook event, and as one long-lived server for the tools.

import { execFile, spawn } from "node:child_process";
import { createRequire } from "node:module";
import type { Fields, ToolResult, ToolSpec } from "./host.ts";

// `seqthink setup` writes the path here.
const INSTALLED_BINARY: string = "";
const TIMEOUT_MILLIS = 20_000;

const binary = INSTALLED_BINARY || dependency() || "seqthink";

function dependency(): string | undefined {
  try {
    return createRequire(import.meta.url)("seqthink").binaryPath();
  } catch {
    return undefined;
  }
}

export interface HookReply {
  tools?: ToolSpec[];
  reason?: string;
  systemMessage?: string;
  hookSpecificOutput?: { additionalContext?: string; permissionDecisionReason?: string };
}

/** `thoughts` outranks the variable and the project's setting. */
export async function hook(event: Fields, thoughts?: string): Promise<HookReply> {
  const env =
    thoughts === undefined ? process.env : { ...process.env, SEQTHINK_THOUGHTS: thoughts };
  const output = await new Promise<string>((resolve, reject) => {
    execFile(binary, ["hook", "omp"], { env, timeout: TIMEOUT_MILLIS }, (error, stdout) =>
      error ? reject(error) : resolve(stdout),
    )
      .stdin?.on("error", () => {})
      .end(JSON.stringify(event));
  });
  return JSON.parse(output);
}

type Response = { id?: number; result?: ToolResult; error?: { message: string } };
type Request = (method: string, params: Fields) => Promise<ToolResult>;

/** By folder. Sub-agents share their parent's server, and so its store even if that is in memory. */
const servers = new Map<string, Promise<Request>>();

export async function callTool(folder: string, name: string, input: Fields): Promise<ToolResult> {
  const server = servers.get(folder) ?? start(folder);
  servers.set(folder, server);
  return (await server)("tools/call", { name, arguments: input });
}

/** The server ends with its input, when OMP does. If it ends sooner, the next call starts another. */
async function start(folder: string): Promise<Request> {
  const child = spawn(binary, [], { cwd: folder });
  const waiting = new Map<number | undefined, (response: Response) => void>();
  let [lastId, complaint, unended] = [0, "", ""];
  const send = (message: Fields): unknown =>
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const fail = (cause: unknown): void => {
    servers.delete(folder);
    for (const settle of waiting.values())
      settle({ error: { message: `seqthink ended: ${cause}` } });
  };
  child.on("error", fail).on("close", (code, signal) => fail(complaint || (signal ?? code)));
  child.stdin.on("error", () => {});
  child.stderr.on("data", (chunk) => {
    complaint = String(chunk);
  });
  // Not with `readline`, which may also end a line at a U+2028 in a step's text.
  child.stdout.setEncoding("utf8").on("data", (chunk) => {
    const lines = `${unended}${chunk}`.split("\n");
    unended = lines.pop() ?? "";
    for (const response of lines.map((line): Response => JSON.parse(line))) {
      waiting.get(response.id)?.(response);
      waiting.delete(response.id);
    }
  });
  const request: Request = (method, params) =>
    new Promise((resolve, reject) => {
      waiting.set(++lastId, ({ result, error }) =>
        result ? resolve(result) : reject(new Error(error?.message)),
      );
      send({ id: lastId, method, params });
    });
  const clientInfo = { name: "omp", version: "1" };
  await request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
  send({ method: "notifications/initialized" });
  return request;
}
