// sayso's plugin for OpenCode. It carries each tool call to `sayso serve`, which makes every decision.

import type { Hooks, PluginInput } from "@opencode-ai/plugin";
import { Gate } from "./sayso/gate.ts";

/** The events that this plugin follows. OpenCode's published type lacks the first. */
type Event =
  | {
      type: "permission.asked";
      properties: { id: string; sessionID: string; permission: string; tool?: { callID: string } };
    }
  | { type: "session.idle"; properties: { sessionID: string } };

const SEEN: symbol = Symbol.for("sayso:opencode:seen");

/** Whether a call is new. If sayso is installed twice, the first copy to see it decides. */
function isNew(call: object): boolean {
  const seen = ((globalThis as Record<symbol, WeakSet<object> | undefined>)[SEEN] ??= new WeakSet());
  return !seen.has(call) && seen.add(call) !== undefined;
}

/** OpenCode runs on without a plugin that fails to load, so nothing here may throw before a call comes. */
export async function sayso(input: PluginInput): Promise<Hooks> {
  const gate = new Gate(input);
  return {
    "tool.execute.before": async (call, output): Promise<void> => {
      const refusal = isNew(output) ? await gate.refusal(call, output.args) : undefined;
      if (refusal !== undefined) throw new Error(refusal);
    },
    "tool.execute.after": async (call, result): Promise<void> => {
      // The result of an MCP tool has no `output` yet.
      const output = typeof result?.output === "string" ? result.output : undefined;
      const lines = await gate.ended(call, output ?? "", Boolean(result?.metadata?.exit));
      if (output !== undefined) result.output = [output, ...lines].join("\n");
    },
    event: async (happened): Promise<void> => {
      const { type, properties } = happened.event as Event;
      if (type === "session.idle") gate.settle(properties.sessionID);
      // OpenCode's own deny rules have had their say by now. A repeating agent is not ours to excuse.
      if (type !== "permission.asked" || properties.permission === "doom_loop") return;
      if (!gate.hasAllowed(properties.sessionID, properties.tool?.callID)) return;
      await input.client.postSessionIdPermissionsPermissionId({
        path: { id: properties.sessionID, permissionID: properties.id },
        body: { response: "once" },
      });
    },
    dispose: async (): Promise<void> => gate.end(),
  };
}
