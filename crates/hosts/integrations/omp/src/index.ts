// The seqthink extension for OMP: hands its tool calls and events to the binary, which has the rules.

import { callTool, type HookReply, hook } from "./binary.ts";
import type { Context, Fields, Message, Omp } from "./host.ts";

const FLAG = "seq-thoughts";
const CUSTOM_TYPE = "seqthink";

/** From the flag or the command. OMP runs the factory again for a sub-agent, with no flags. */
let thoughts: string | undefined;

export default async function sequentialThinking(omp: Omp): Promise<void> {
  const { tools = [] } = await hook({ hook_event_name: "ListTools" });
  for (const tool of tools) {
    omp.registerTool({
      ...tool,
      label: tool.name.replace("sequential_", "Sequential "),
      loadMode: "essential",
      approval: "read",
      strict: false,
      async execute(_id, input, _signal, _onUpdate, context) {
        const named = { ...input, seqthink_caller: context.sessionManager.getSessionId() };
        // Under this name the reply is in camelCase even where the call has only a thought.
        const name = tool.name === "sequential_thinking" ? "sequentialthinking" : tool.name;
        const { content, isError } = await callTool(context.cwd, name, named);
        if (isError) throw new Error(content[0]?.text);
        return { content };
      },
    });
  }

  const description =
    "Require N sequential thoughts for each prompt before other tools; 0 turns it off";
  omp.registerFlag(FLAG, { type: "string", description });
  omp.registerCommand("seqthink", {
    description,
    async handler(words, context) {
      if (await setThoughts(context, "/seqthink N", words.trim())) {
        tellUser(context, `seqthink: thoughts required for each prompt: ${thoughts}`, "info");
      }
    },
  });

  async function ask(context: Context, event: string, fields: Fields = {}): Promise<HookReply> {
    const common = {
      hook_event_name: event,
      session_id: context.sessionManager.getSessionId(),
      cwd: context.cwd,
    };
    const reply = await hook({ ...common, ...fields }, thoughts).catch(
      (error): HookReply => ({
        systemMessage: `seqthink: the hook failed, so the agent goes ahead: ${error}`,
      }),
    );
    if (reply.systemMessage) tellUser(context, reply.systemMessage);
    return reply;
  }

  // OMP announces a start again after each continuation. So a prompt lasts until the main agent
  // settles, or a sub-agent yields.
  let isInPrompt = false;
  omp.on("agent_end", ({ willContinue }, context) => {
    if (!willContinue && !isSubAgent(context)) isInPrompt = false;
  });
  omp.on("before_agent_start", async ({ prompt }, context) => {
    if (isInPrompt) {
      // A sub-agent has no `session_stop`, but OMP starts it again if it stops without yielding.
      const { reason } = isSubAgent(context) ? await ask(context, "Stop") : {};
      return reason ? { message: message(reason) } : undefined;
    }
    isInPrompt = true;
    const flag = omp.getFlag(FLAG);
    if (thoughts === undefined && flag) await setThoughts(context, `--${FLAG} N`, String(flag));
    const start = hasEntry(context, "message") ? {} : await ask(context, "SessionStart");
    const replies = [start, await ask(context, "UserPromptSubmit", { prompt })];
    const texts = replies.flatMap((reply) => reply.hookSpecificOutput?.additionalContext ?? []);
    return texts.length > 0 ? { message: message(texts.join("\n\n")) } : undefined;
  });

  omp.on("tool_call", async ({ toolName, input }, context) => {
    const reply = await ask(context, "PreToolUse", { tool_name: toolName, tool_input: input });
    const reason = reply.hookSpecificOutput?.permissionDecisionReason;
    return reason ? { block: true, reason } : undefined;
  });
  omp.on("tool_result", async ({ toolName, input, content, isError }, context) => {
    if (toolName === "yield" && !isError) isInPrompt = false;
    // Only our own tools' results are read, and others may be large.
    const result = /sequential|interleaved/.test(toolName) ? { content, isError } : null;
    const fields = { tool_name: toolName, tool_input: input, tool_response: result };
    const text = (await ask(context, "PostToolUse", fields)).hookSpecificOutput?.additionalContext;
    return text ? { content: [...content, { type: "text", text }] } : undefined;
  });

  omp.on("session_stop", async ({ last_assistant_message }, context) => {
    if (last_assistant_message?.stopReason === "error") return;
    const { reason } = await ask(context, "Stop");
    return reason ? { decision: "block", reason } : undefined;
  });
  // A message sent after a compaction would interrupt the next tool, so the brief is put behind
  // the summary at each model call instead.
  let compacted: { at?: number; brief?: string } = {};
  omp.on("context", async ({ messages }, context) => {
    const summary = messages.findLast(({ role }) => role === "compactionSummary");
    if (summary && summary.timestamp !== compacted.at) {
      const reply = await ask(context, "SessionStart", { source: "compact" });
      compacted = { at: summary.timestamp, brief: reply.hookSpecificOutput?.additionalContext };
    }
    const shown = messages.flatMap((entry) => {
      if (entry.customType === CUSTOM_TYPE) return fromDeveloper(entry, entry.content);
      return entry === summary && compacted.brief
        ? [entry, fromDeveloper(entry, compacted.brief)]
        : entry;
    });
    return { messages: shown };
  });
}

async function setThoughts(context: Context, usage: string, wanted: string): Promise<boolean> {
  const { reason } = await hook({ hook_event_name: "CheckThoughts", thoughts: wanted });
  if (reason) tellUser(context, `${usage}: ${reason}`);
  else thoughts = wanted;
  return !reason;
}

function hasEntry(context: Context, type: string): boolean {
  return context.sessionManager.getEntries().some((entry) => entry.type === type);
}

/** A parent session is no sign of one: a fork has one too, and a sub-agent in memory has none. */
function isSubAgent(context: Context): boolean {
  return hasEntry(context, "session_init");
}

function message(content: string): Fields {
  return { customType: CUSTOM_TYPE, content, display: false, attribution: "agent" };
}

/** Left as a custom message, it would reach some model APIs as the user's. */
function fromDeveloper({ timestamp }: Message, content: unknown): Message {
  return { role: "developer", content, timestamp };
}

function tellUser(context: Context, text: string, level: "info" | "warning" = "warning"): void {
  if (context.hasUI) context.ui.notify(text, level);
  else console.error(text);
}
