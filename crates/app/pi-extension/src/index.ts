// sayso's extension for Pi. It carries events to `sayso serve`, which makes every decision.

import type {
  ExtensionAPI,
  ExtensionContext,
  InputEventResult,
  ToolCallEvent,
  ToolCallEventResult,
  ToolResultEvent,
} from "@earendil-works/pi-coding-agent";
import { runCommand, SUBCOMMANDS } from "./command.ts";
import { Confiner } from "./confine.ts";
import { announceDecision } from "./events.ts";
import { hideDenied, hideLateTools } from "./hiding.ts";
import { describe, type Outcome } from "./protocol.ts";
import { Session, sessions } from "./session.ts";
import { shared } from "./shared.ts";

export default function sayso(pi: ExtensionAPI): void {
  let own: Session | undefined;
  const confiner = new Confiner();

  /** The session of `ctx`, started if need be. It is another copy's if sayso is installed twice. */
  async function sessionOf(ctx: ExtensionContext): Promise<Session> {
    const known = sessions.get(ctx.sessionManager.getSessionId());
    if (known?.covers(ctx)) return known;
    // A session that was dropped without a shutdown hands its id over.
    void known?.end(true);
    const session = new Session(pi, ctx);
    own = session;
    await session.start();
    return session;
  }

  pi.on("session_start", async (_event, ctx): Promise<void> => void (await sessionOf(ctx)));

  pi.on("session_shutdown", async (event): Promise<void> => own?.end(event.reason === "reload"));

  pi.on("before_agent_start", async (event, ctx): Promise<void> => {
    const session = await sessionOf(ctx);
    if (session !== own) return;
    session.followAgent(event.systemPrompt);
    await hideDenied(session, event.systemPromptOptions);
  });

  // MCP tools join the list after the event above.
  pi.on("agent_start", async (): Promise<void> => own && hideLateTools(own));

  pi.on("tool_call", async (event, ctx): Promise<ToolCallEventResult | undefined> => {
    const session = await sessionOf(ctx);
    if (session !== own) return undefined;
    const call = { ...callOf(pi, event), ...confiner.offer(pi, event) };
    const reason = await refusal(session, "gate", call, ctx, (outcome): void => confiner.apply(event, outcome));
    return reason === undefined ? undefined : { block: true, reason };
  });

  pi.on("tool_result", async (event): Promise<Pick<ToolResultEvent, "content"> | undefined> => {
    if (!own) return undefined;
    const ended = { ...callOf(pi, event), input: confiner.asWritten(event), failed: event.isError };
    // The call has run, so a failure here must not withhold its result.
    const reply = await own.request<{ notice: string | null }>("ended", ended).catch((): null => null);
    const content = await confiner.annotate(own, event);
    if (!reply?.notice) return content && { content };
    own.tell(reply.notice, "warning");
    return { content: [...(content ?? event.content), { type: "text", text: `\nsayso: ${reply.notice}` }] };
  });

  pi.on("input", async ({ text }, ctx): Promise<InputEventResult | undefined> => {
    if (!text.startsWith("/skill:")) return undefined;
    const session = await sessionOf(ctx);
    const reason = session === own ? await refusal(session, "input", { text }, ctx) : undefined;
    if (reason === undefined) return undefined;
    session.tell(reason, "warning");
    return { action: "handled" };
  });

  pi.registerCommand("permission-system", {
    description: "Show the permission policy, switch yolo for this session, or list grants",
    getArgumentCompletions: (prefix) =>
      SUBCOMMANDS.filter((value) => value.startsWith(prefix)).map((value) => ({ value, label: value })),
    handler: async (line, ctx): Promise<void> => {
      const session = await sessionOf(ctx);
      session.followAgent();
      session.tell(await runCommand(session, line), "info");
    },
  });

  followSubagents(pi);
}

/** Why the call may not run, or nothing if it may. A failure of any kind is a refusal. */
async function refusal(
  session: Session,
  method: string,
  params: object,
  ctx: ExtensionContext,
  beforeRunning?: (outcome: Outcome) => void,
): Promise<string | undefined> {
  try {
    session.followAgent(ctx.getSystemPrompt());
    const outcome = await session.request<Outcome | null>(method, params, ctx.signal);
    if (outcome === null) return method === "input" ? undefined : "Blocked: sayso gave no verdict";
    announceDecision(session, outcome);
    session.showYolo(outcome.yolo);
    if (outcome.allowed !== true) return String(outcome.reason);
    beforeRunning?.(outcome);
    return undefined;
  } catch (error) {
    return `Blocked: sayso could not decide this call: ${describe(error)}`;
  }
}

/** MCP tools are listed late and under altered names, so the tool is looked up at each call. */
function callOf(pi: ExtensionAPI, { toolName, toolCallId, input }: ToolCallEvent | ToolResultEvent): object {
  const tool = pi.getAllTools().find(({ name }) => name === toolName);
  const prefix = `${tool?.namespace?.name}__`;
  const server = prefix.startsWith("mcp__") && toolName.startsWith(prefix) && tool?.namespace?.aliases?.[0];
  const mcp = server ? { server, tool: toolName.slice(prefix.length) } : undefined;
  return { tool: toolName, callId: toolCallId, input, registered: tool !== undefined, mcp };
}

/** Extensions that run subagents in this process announce them on the parent's event bus. */
function followSubagents(pi: ExtensionAPI): void {
  type Child = { sessionId?: string; parentSessionId?: string } | undefined;
  pi.events.on("subagents:child:session-created", (data): void => {
    const child = data as Child;
    if (child?.sessionId) shared.children.set(child.sessionId, child.parentSessionId);
  });
  pi.events.on("subagents:child:disposed", (data): void => {
    const id = (data as Child)?.sessionId ?? "";
    if (shared.children.delete(id)) void sessions.get(id)?.end(false);
  });
}
