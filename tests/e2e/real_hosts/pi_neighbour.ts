// Another extension in the same Pi: it uses the service, hears the events, and runs a subagent in process.

import { appendFileSync } from "node:fs";
import { createAgentSession, type ExtensionAPI, SessionManager } from "@earendil-works/pi-coding-agent";

type Input = Record<string, string>;

interface Service {
  checkPermission(surface: string, value: string): object;
  getToolPermission(tool: string): string;
  registerAuthorizer(name: string, link: (ask: Input) => object): () => void;
  registerToolAccessExtractor(tool: string, extractor: (input: Input) => unknown): () => void;
  registerToolInputFormatter(tool: string, formatter: (input: Input) => string): () => void;
}

function note(what: string, data: unknown): void {
  appendFileSync(`${process.env.HOME}/heard.jsonl`, `${JSON.stringify({ what, data })}\n`);
}

export default function neighbour(pi: ExtensionAPI): void {
  const globals = globalThis as Record<symbol, unknown>;
  pi.events.on("permissions:ui_prompt", (data) => note("ui_prompt", data));
  pi.events.on("permissions:decision", (data) => note("decision", data));
  pi.events.on("permissions:ready", (data) => {
    if (!(data as { adjudicatesLocally: boolean }).adjudicatesLocally) return;
    const service = globals[Symbol.for("@gotgenes/pi-permission-system:service")] as Service;
    service.registerAuthorizer("judge", (ask) => ({ kind: ask.command === "touch asked-judged" ? "allow" : "defer" }));
    service.registerToolAccessExtractor("peek", (input) => input.at);
    service.registerToolInputFormatter("peek", (input) => `a look at ${input.at}`);
    note("check", service.checkPermission("bash", "ls && touch denied"));
    note("tool", service.getToolPermission("write"));
  });

  pi.registerTool({
    name: "peek",
    label: "Peek",
    description: "Looks at a file",
    parameters: { type: "object", properties: { at: { type: "string" } } },
    execute: async () => ({ content: [{ type: "text", text: "peeked" }], details: {} }),
  });

  pi.registerCommand("restart", { handler: (_line, ctx) => ctx.reload() });

  pi.registerCommand("delegate", {
    handler: async (prompt, ctx) => {
      const sessionManager = SessionManager.inMemory(ctx.cwd);
      const sessionId = sessionManager.getSessionId();
      sessionManager.appendCustomEntry("active_agent", { name: "scout" });
      const { session } = await createAgentSession({ cwd: ctx.cwd, model: ctx.model, sessionManager });
      const parentSessionId = ctx.sessionManager.getSessionId();
      pi.events.emit("subagents:child:session-created", { sessionId, parentSessionId });
      await session.bindExtensions({});
      await session.prompt(prompt);
      session.dispose();
      pi.events.emit("subagents:child:disposed", { sessionId });
      ctx.ui.notify("the subagent is done");
    },
  });
}
