// The part of OMP's extension interface that is used here, so that the package needs no dependency.

export type Fields = Record<string, unknown>;

export interface Context {
  cwd: string;
  hasUI: boolean;
  ui: { notify(message: string, level: "info" | "warning" | "error"): void };
  sessionManager: { getSessionId(): string; getEntries(): { type: string }[] };
}

export interface Message {
  role: string;
  timestamp: number;
  customType?: string;
  content?: unknown;
}

export interface ToolSpec {
  name: string;
  description: string;
  parameters: Fields;
}

export interface ToolResult {
  content: { type: "text"; text: string }[];
  isError?: boolean;
}

interface Tool extends ToolSpec {
  label: string;
  loadMode: "essential";
  approval: "read";
  strict: false;
  execute(
    id: string,
    input: Fields,
    signal: unknown,
    onUpdate: unknown,
    context: Context,
  ): Promise<ToolResult>;
}

interface Events {
  before_agent_start: { prompt: string };
  agent_end: { willContinue?: boolean };
  tool_call: { toolName: string; input: Fields };
  tool_result: ToolResult & { toolName: string; input: Fields };
  session_stop: { last_assistant_message?: { stopReason?: string } };
  context: { messages: Message[] };
}

export interface Omp {
  on<Name extends keyof Events>(
    name: Name,
    handler: (event: Events[Name], context: Context) => unknown,
  ): void;
  registerTool(tool: Tool): void;
  registerFlag(name: string, flag: { type: "string"; description: string }): void;
  getFlag(name: string): string | boolean | undefined;
  registerCommand(
    name: string,
    command: { description: string; handler(words: string, context: Context): Promise<void> },
  ): void;
}
