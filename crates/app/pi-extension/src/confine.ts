// Runs Pi's shell commands in the sandbox, and tells the model what it refused.

import type { ExtensionAPI, ToolCallEvent, ToolResultEvent } from "@earendil-works/pi-coding-agent";
import type { Outcome } from "./protocol.ts";
import type { Session } from "./session.ts";

type Content = ToolResultEvent["content"];

export class Confiner {
  /** The text of each confined call under way, as the model wrote it. */
  private readonly running: Map<string, unknown> = new Map();

  /** What `gate` is told. Another extension's `bash` may run its commands anywhere, so only Pi's own is confined. */
  offer(pi: ExtensionAPI, { toolName }: ToolCallEvent): object {
    const tool = pi.getAllTools().find(({ name }) => name === toolName);
    return { confines: toolName === "bash" && tool?.sourceInfo.source === "builtin", omitPlan: true };
  }

  /** Changes the call so that it runs as `outcome` demands. */
  apply(event: ToolCallEvent, { confinement }: Outcome): void {
    if (!confinement) return;
    const input = event.input as { command: unknown };
    this.running.set(event.toolCallId, input.command);
    input.command = confinement.command;
  }

  /** The call's input with its command as the model wrote it, and not as it was run. */
  asWritten({ toolCallId, input }: ToolResultEvent): object {
    return this.running.has(toolCallId) ? { ...input, command: this.running.get(toolCallId) } : input;
  }

  /** The result with a note, if the sandbox refused the call something. */
  async annotate(session: Session, event: ToolResultEvent): Promise<Content | undefined> {
    const command = this.running.get(event.toolCallId);
    if (!this.running.delete(event.toolCallId)) return undefined;
    const output = event.content.map((part): string => (part.type === "text" ? part.text : "")).join("\n");
    const params = { tool: "bash", input: { command }, output, failed: event.isError };
    // A result without its note is better than none.
    const reply = await session.request<{ note: string | null }>("explainFailure", params).catch((): null => null);
    return reply?.note ? [...event.content, { type: "text", text: `\n${reply.note}` }] : undefined;
  }
}
