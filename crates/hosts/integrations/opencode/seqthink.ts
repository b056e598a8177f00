// The seqthink plugin for opencode: hands its events to `seqthink hook opencode`, which has the rules.

import { execFile } from "node:child_process";

// `seqthink setup` writes the path here.
const INSTALLED_BINARY: string = "";
const TIMEOUT_MILLIS = 30_000;

type Fields = Record<string, unknown>;
type Session = { sessionID: string };
type Tool = Session & { tool: string };

interface Part extends Session {
  id: string;
  messageID: string;
  type: string;
  text?: string;
  /** Added by a program, and not shown to the user. */
  synthetic?: boolean;
}

interface Opencode {
  directory: string;
  client: { tui: { showToast(request: { body: Fields }): Promise<unknown> } };
}

interface Answer {
  additionalContext?: string;
  permissionDecisionReason?: string;
  updatedInput?: Fields;
}

export async function SeqthinkPlugin({ directory, client }: Opencode): Promise<Fields> {
  // opencode builds the system prompt anew for each model call, so these are kept to add each time.
  const briefs = new Map<string, string | undefined>();

  function tellUser(message: string): void {
    client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});
    if (process.argv.includes("run")) console.error(message);
  }

  async function ask(event: string, session: string, fields: Fields = {}): Promise<Answer> {
    try {
      const output = await new Promise<string>((resolve, reject) => {
        const options = { timeout: TIMEOUT_MILLIS, maxBuffer: Number.POSITIVE_INFINITY };
        execFile(INSTALLED_BINARY || "seqthink", ["hook", "opencode"], options, (error, stdout) =>
          error ? reject(error) : resolve(stdout),
        )
          .stdin?.on("error", () => {})
          .end(
            JSON.stringify({
              hook_event_name: event,
              session_id: session,
              cwd: directory,
              ...fields,
            }),
          );
      });
      const reply: { systemMessage?: string; hookSpecificOutput?: Answer } = JSON.parse(output);
      if (reply.systemMessage) tellUser(reply.systemMessage);
      return reply.hookSpecificOutput ?? {};
    } catch (error) {
      tellUser(`seqthink: the hook failed, so the agent goes ahead: ${error}`);
      return {};
    }
  }

  async function brief(session: string, source: string): Promise<void> {
    briefs.set(session, (await ask("SessionStart", session, { source })).additionalContext);
  }

  return {
    async "chat.message"({ sessionID }: Session, { parts }: { parts: Part[] }): Promise<void> {
      if (!briefs.has(sessionID)) await brief(sessionID, "startup");
      const prompt = parts.flatMap((part) => (part.synthetic ? [] : (part.text ?? []))).join("\n");
      const text = (await ask("UserPromptSubmit", sessionID, { prompt })).additionalContext;
      const last = parts.at(-1);
      if (!text || !last) return;
      // Parts are kept in the order of their ids.
      const { id, messageID } = last;
      parts.push({ id: `${id}s`, messageID, sessionID, type: "text", text, synthetic: true });
    },
    async "experimental.session.compacting"({ sessionID }: Session): Promise<void> {
      await brief(sessionID, "compact");
    },
    async "experimental.chat.system.transform"(
      { sessionID = "" }: Partial<Session>,
      { system }: { system: string[] },
    ): Promise<void> {
      const text = briefs.get(sessionID);
      if (text) system.push(text);
    },
    async "tool.execute.before"(
      { sessionID, tool }: Tool,
      { args }: { args: Fields },
    ): Promise<void> {
      const answer = await ask("PreToolUse", sessionID, { tool_name: tool, tool_input: args });
      if (answer.permissionDecisionReason) throw new Error(answer.permissionDecisionReason);
      if (answer.updatedInput) Object.assign(args, answer.updatedInput);
    },
    async "tool.execute.after"(call: Tool & { args: Fields }, result?: Fields): Promise<void> {
      // Only an MCP tool's result has content, and ours are MCP tools.
      const response = result?.content ? result : null;
      const fields = { tool_name: call.tool, tool_input: call.args, tool_response: response };
      const text = (await ask("PostToolUse", call.sessionID, fields)).additionalContext;
      if (text && typeof result?.output === "string") result.output += `\n\n${text}`;
    },
  };
}
