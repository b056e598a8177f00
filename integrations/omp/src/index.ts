// The seqthink extension for OMP: hands its tool calls and events to the binary, which has the rules.

import { callTool, type HookReply, hook } from "./binary.ts";
import type { Context, Fields, Message, Omp } from "./host.ts";

const FLAG = "seq-thoughts";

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

  const description = "Require N sequential thoughts for each prompt before other tools; 0 turns it off";
  omp.registerFlag(FLAG, { type: "string", description });
  omp.registerCommand("seqthink", {
    description,
    async handler(words, context) {
      const number = words.trim();
      if (!/^\d+$/.test(number)) return tellUser(context, "Usage: /seqthink N (0 turns the gate off)");
      thoughts = number;
      tellUser(context, `seqthink: thoughts required for each prompt: ${number}`, "info");
    },
  });

  async function ask(context: Context, event: string, fields: Fields = {}): Promise<HookReply> {
    thoughts ??= omp.getFlag(FLAG)?.toString();
    const common = { hook_event_name: event, session_id: context.sessionManager.getSessionId(), cwd: context.cwd };
    const reply = await hook({ ...common, ...fields }, thoughts).catch(
      (error): HookReply => ({ systemMessage: `seqthink: the hook failed, so the agent goes ahead: ${error}` }),
    );
    if (reply.systemMessage) tellUser(context, reply.systemMessage);
    return reply;
  }

  // OMP announces a start again after each continuation, so a prompt lasts until the agent settles.
  let isInPrompt = false;
  omp.on("agent_end", ({ willContinue }) => {
    if (!willContinue) isInPrompt = false;
  });
  omp.on("before_agent_start", async (_event, context) => {
    if (isInPrompt) return;
    isInPrompt = true;
    const isFresh = context.sessionManager.getEntries().every(({ type }) => type !== "message");
    const start = isFresh ? await ask(context, "SessionStart") : {};
    const replies = [start, await ask(context, "UserPromptSubmit")];
    const texts = replies.flatMap((reply) => reply.hookSpecificOutput?.additionalContext ?? []);
    return texts.length > 0 ? { message: message(texts.join("\n\n")) } : undefined;
  });

  omp.on("tool_call", async ({ toolName, input }, context) => {
    const reply = await ask(context, "PreToolUse", { tool_name: toolName, tool_input: input });
    const reason = reply.hookSpecificOutput?.permissionDecisionReason;
    return reason ? { block: true, reason } : undefined;
  });
  omp.on("tool_result", async ({ toolName, input, content, isError }, context) => {
    if (!/sequential|interleaved/.test(toolName)) return;
    const fields = { tool_name: toolName, tool_input: input, tool_response: { content, isError } };
    await ask(context, "PostToolUse", fields);
  });

  // Unlike `session_stop`, this fires in sub-agents too.
  omp.on("message_end", async ({ message: { role, stopReason, content } }, context) => {
    if (role !== "assistant" || stopReason !== "stop") return;
    if (content.some(({ type }) => type === "toolCall")) return;
    const { reason } = await ask(context, "Stop");
    if (reason) omp.sendMessage(message(reason), { deliverAs: "followUp", triggerTurn: true });
  });

  omp.on("session_compact", async (_event, context) => {
    const reply = await ask(context, "SessionStart", { source: "compact" });
    const brief = reply.hookSpecificOutput?.additionalContext;
    if (brief) omp.sendMessage(message(brief));
  });
}

/** OMP sends an agent's custom message in the developer role. */
function message(content: string): Message {
  return { customType: "seqthink", content, display: false, attribution: "agent" };
}

function tellUser(context: Context, text: string, level: "info" | "warning" = "warning"): void {
  if (context.hasUI) context.ui.notify(text, level);
  else console.error(text);
}
