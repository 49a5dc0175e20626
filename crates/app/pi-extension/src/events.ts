// The events that other extensions know from pi-permission-system.

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Ask, Finding, Outcome, Started } from "./protocol.ts";

/** The session that an event is about. */
interface Speaker {
  readonly id: string;
  readonly pi: ExtensionAPI;
  readonly agent: string | null;
}

/** Where a verdict came from, in the words that other extensions expect. */
export function provenance(finding: Finding | null): { origin: string; matchedPattern: string | undefined } {
  if (finding?.grant) return { origin: "session", matchedPattern: finding.grant.pattern };
  const rule = finding?.rule;
  return { origin: rule?.origin ?? "builtin", matchedPattern: rule?.surface === "*" ? undefined : rule?.pattern };
}

/** An ask, as the `permissions:ui_prompt` event and a link get it. */
export function details(ask: Ask): Record<string, unknown> {
  const { session, agent } = ask.requester;
  return {
    requestId: ask.id,
    source: ask.source,
    surface: ask.parts[0]?.surface ?? ask.tool,
    value: ask.subject,
    agentName: agent,
    message: ask.text,
    forwarding: ask.forwarded ? { requesterAgentName: agent, requesterSessionId: session } : null,
  };
}

export function announceReady(session: Speaker, started: Started): void {
  session.pi.events.emit("permissions:ready", { sessionId: session.id, adjudicatesLocally: !started.subagent });
}

export function announcePrompt(session: Speaker, ask: Ask): void {
  session.pi.events.emit("permissions:ui_prompt", details(ask));
}

export function announceDecision(session: Speaker, outcome: Outcome): void {
  const { origin, matchedPattern } = provenance(outcome.deciding);
  session.pi.events.emit("permissions:decision", {
    requestId: outcome.ask,
    surface: outcome.deciding?.surface ?? "",
    value: outcome.deciding?.subject ?? "",
    result: outcome.allowed ? "allow" : "deny",
    resolution: outcome.resolution,
    origin,
    agentName: session.agent,
    matchedPattern: matchedPattern ?? null,
  });
}
