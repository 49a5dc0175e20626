// One Pi session's link to `sayso serve`, which it opens again if the process dies.

import { type ExtensionAPI, type ExtensionContext, getPackageDir } from "@earendil-works/pi-coding-agent";
import { type Client, type Connection, requestSync } from "./connection.ts";
import { askPerson } from "./dialog.ts";
import { announcePrompt, announceReady } from "./events.ts";
import { type Callback, describe, PROTOCOL, type Queried, type Skill, type Started } from "./protocol.ts";
import { type Owner, Service } from "./service.ts";
import { connect, type Memory, shared } from "./shared.ts";

const RESTART_DELAY_MS: number = 1000;
const AGENT_TAG: RegExp = /<active_agent\s[^>]*?\bname=["']([^"']+)["']/i;

/** The live sessions of this process, by id. */
export const sessions: Map<string, Session> = shared.sessions as Map<string, Session>;

export class Session implements Client, Owner {
  readonly id: string;
  readonly pi: ExtensionAPI;
  readonly ctx: ExtensionContext;
  readonly memory: Memory;
  readonly service: Service;
  agent: string | null = null;
  skills: Skill[] = [];
  private link: { connection: Connection; started: Promise<Started> } | undefined;
  private wasOpen: boolean = false;
  private showsYolo: boolean = false;
  private ended: boolean = false;

  constructor(pi: ExtensionAPI, ctx: ExtensionContext) {
    this.id = ctx.sessionManager.getSessionId();
    this.pi = pi;
    this.ctx = ctx;
    this.memory = shared.memories.get(this.id) ?? {};
    this.service = new Service(this, sessions.get(shared.children.get(this.id) ?? "")?.service);
    shared.memories.set(this.id, this.memory);
    sessions.set(this.id, this);
  }

  async start(): Promise<void> {
    this.service.publish(!shared.children.has(this.id));
    try {
      this.followAgent();
      const started = await this.open().started;
      for (const notice of started.notices) this.tell(notice, "warning");
      this.showYolo(started.yolo);
      announceReady(this, started);
    } catch (error) {
      this.tell(`every tool call is blocked: ${describe(error)}. Run \`sayso doctor\`.`, "error");
    }
  }

  /** A reload keeps the session's grants and its yolo. */
  async end(reloads: boolean): Promise<void> {
    if (this.ended) return;
    this.ended = true;
    this.service.unpublish();
    sessions.delete(this.id);
    if (!reloads) shared.memories.delete(this.id);
    const connection = this.link?.connection;
    // Without a process there is nothing to end, and its grants lapse by themselves.
    await connection?.request("session/end", { session: this.id, keepGrants: reloads }).catch((): void => {});
    connection?.release(this.id, this);
  }

  /** Makes a request, with one more try if the process turns out to have died. */
  async request<T>(method: string, params: object, signal?: AbortSignal): Promise<T> {
    for (let retries = 1; ; retries--) {
      const { connection, started } = this.open();
      try {
        await started;
        return await connection.request<T>(method, { session: this.id, agent: this.agent, ...params }, signal);
      } catch (error) {
        if (!connection.failure || retries === 0) throw error;
      }
    }
  }

  /** Tells a running process. One that starts later is told when the session opens. */
  update(method: string, params: object): void {
    const connection = this.link?.connection;
    connection?.request(method, { session: this.id, ...params }).catch((error: unknown): void => {
      if (!connection.failure) this.tell(describe(error), "error");
    });
  }

  query(surface: string, value: string | undefined, agent: string | undefined): Queried {
    return requestSync<Queried>([
      ["session/start", { ...this.description(), agent: agent ?? this.agent, queryOnly: true }],
      ["query", { session: this.id, surface, value }],
    ]);
  }

  /** Subagent extensions name the agent in a session entry, or else in the system prompt. */
  followAgent(systemPrompt: string = ""): void {
    const entry = this.ctx.sessionManager
      .getEntries()
      .findLast((candidate) => candidate.type === "custom" && candidate.customType === "active_agent");
    const name = entry?.type === "custom" ? (entry.data as { name?: unknown } | undefined)?.name : undefined;
    const named = (typeof name === "string" && name.trim()) || AGENT_TAG.exec(systemPrompt)?.[1]?.trim();
    this.agent = named || (name === null ? null : this.agent);
  }

  /** Whether this is the live session of `ctx`. A context that Pi has replaced throws when it is used. */
  covers(ctx: ExtensionContext): boolean {
    try {
      return !this.ended && this.ctx.sessionManager === ctx.sessionManager;
    } catch {
      return false;
    }
  }

  tell(message: string, level: "info" | "warning" | "error"): void {
    if (this.ended) return;
    if (this.ctx.hasUI) this.ctx.ui.notify(`sayso: ${message}`, level);
    else process.stderr.write(`sayso: ${message}\n`);
  }

  showYolo(on: boolean): void {
    if (on !== this.showsYolo) this.ctx.ui.setStatus("sayso", on ? "yolo" : undefined);
    this.showsYolo = on;
  }

  async answer(callback: Callback, withdrawn: AbortSignal): Promise<unknown> {
    switch (callback.method) {
      case "prompt":
        announcePrompt(this, callback.params.ask);
        return askPerson(this.ctx.ui, callback.params, withdrawn);
      case "link":
        return this.service.review(callback.params.name, callback.params.ask);
      case "extract":
        return this.service.extract(callback.params.name, callback.params.input);
      case "format":
        return this.service.format(callback.params.name, callback.params.input);
      case "warning":
        return this.tell(callback.params.message, "warning");
      default:
        throw new Error("the extension does not know this method");
    }
  }

  /** Subagents need their parent served although it makes no call. A start that fails is not repeated. */
  disconnected(): void {
    if (!this.wasOpen) return;
    this.wasOpen = false;
    setTimeout((): void => void this.request("yolo", {}).catch((): void => {}), RESTART_DELAY_MS).unref();
  }

  private description(): object {
    return {
      session: this.id,
      host: "pi",
      cwd: this.ctx.cwd,
      agent: this.agent,
      prompts: this.ctx.hasUI,
      yolo: this.memory.yolo,
      subagent: shared.children.has(this.id),
      parent: shared.children.get(this.id),
      sessionFolder: this.ctx.sessionManager.getSessionDir(),
      piTrustsProject: this.ctx.isProjectTrusted(),
      infrastructure: [getPackageDir()],
    };
  }

  private open(): { connection: Connection; started: Promise<Started> } {
    if (this.ended) throw new Error("the session has ended");
    if (this.link && !this.link.connection.failure) return this.link;
    const description = this.description();
    const connection = connect();
    connection.clients.set(this.id, this);
    const started = Promise.all([
      connection.request("initialize", { protocol: PROTOCOL }),
      connection.request<Started>("session/start", description),
      connection.request("prepare", { session: this.id, skills: this.skills }),
      ...this.service.registrations().map((it) => connection.request("register", { session: this.id, ...it })),
    ]).then(([, reply]): Started => {
      this.wasOpen = true;
      return reply;
    });
    this.link = { connection, started };
    return this.link;
  }
}
