// The sessions of one OpenCode project in `sayso serve`, which is started again if it dies.

import type { PluginInput } from "@opencode-ai/plugin";
import { askPerson, HAS_TERMINAL } from "./channel.ts";
import { type Client, Connection } from "./connection.ts";
import { type Callback, describe, type Outcome, PROTOCOL, type Started } from "./protocol.ts";

interface Call {
  tool: string;
  sessionID: string;
  callID: string;
}

/** One of OpenCode's own rules. Its published type still has an older form. */
interface HostRule {
  permission: string;
  pattern: string;
  action: string;
}

/** What `host/gate` was told of a call that has not ended. */
interface Running {
  call: { session: string; input: Input };
  isConfined: boolean;
}

type Input = Record<string, unknown>;

/** What lasts until a session's turn ends. */
interface Turn {
  waiting: AbortController;
  allowed: Set<string>;
  running: Map<string, Running>;
}

function newTurn(): Turn {
  return { waiting: new AbortController(), allowed: new Set(), running: new Map() };
}

export class Gate implements Client {
  private readonly host: PluginInput;
  private readonly started: Map<string, Promise<void>> = new Map();
  private readonly turns: Map<string, Turn> = new Map();
  private connection: Connection | undefined;

  constructor(host: PluginInput) {
    this.host = host;
  }

  /**
   * Why the call may not run, or nothing if it may. An ask waits here. Any failure is a refusal.
   * A command that must run confined is changed in `input`.
   */
  async refusal({ tool, sessionID, callID }: Call, input: Input): Promise<string | undefined> {
    const turn = this.turns.get(sessionID) ?? newTurn();
    this.turns.set(sessionID, turn);
    // Some models use an id more than once.
    turn.allowed.delete(callID);
    try {
      const connection = this.connect();
      await this.start(connection, sessionID);
      const { agent } = await this.describeSession(sessionID);
      const servers = await this.host.client.mcp.status({ throwOnError: true });
      const mcpServers = Object.keys(servers.data);
      const confines = tool === "bash" && (await this.takesAddedLine(agent));
      const call = { session: sessionID, agent, tool, input: { ...input }, callId: callID, mcpServers, confines };
      const outcome = await connection.request<Partial<Outcome> | null>("host/gate", call, turn.waiting.signal);
      turn.running.set(callID, { call, isConfined: Boolean(outcome?.confinement) });
      if (outcome?.confinement) input.command = outcome.confinement.command;
      // No rule speaks, so OpenCode's own permissions decide.
      if (outcome === null || (outcome.confinement && outcome.allowed === undefined)) return undefined;
      if (outcome.allowed !== true) return `sayso: ${outcome.reason}`;
      turn.allowed.add(callID);
      return undefined;
    } catch (error) {
      return `Blocked: sayso could not decide this call: ${describe(error)}. Run sayso doctor.`;
    }
  }

  /** What the model should hear of the call. It has run, so a failure here must not withhold its result. */
  async ended({ sessionID, callID }: Call, output: string, failed: boolean): Promise<string[]> {
    const running = this.turns.get(sessionID)?.running;
    const { call, isConfined } = running?.get(callID) ?? {};
    running?.delete(callID);
    if (!call) return [];
    const tell = async (method: string, params: object): Promise<Record<string, string | null> | undefined> =>
      this.connection?.request<Record<string, string | null>>(method, params).catch((): undefined => undefined);
    const notice = (await tell("host/ended", { ...call, failed }))?.notice;
    if (notice) this.warn(notice);
    const failure = { ...call, cwd: call.input.workdir || undefined, output, failed };
    const note = isConfined ? (await tell("explainFailure", failure))?.note : undefined;
    return [...(note ? [note] : []), ...(notice ? [`sayso: ${notice}`] : [])];
  }

  hasAllowed(session: string, call: string | undefined): boolean {
    return call !== undefined && this.turns.get(session)?.allowed.has(call) === true;
  }

  /** Withdraws the asks of a turn that has ended or was interrupted. */
  settle(session: string): void {
    this.turns.get(session)?.waiting.abort();
    this.turns.delete(session);
  }

  end(): void {
    for (const session of this.started.keys()) this.connection?.release(session, this);
  }

  async answer(callback: Callback, withdrawn: AbortSignal): Promise<unknown> {
    if (callback.method === "prompt") return askPerson(callback.params, withdrawn);
    if (callback.method === "warning") return this.warn(callback.params.message);
    throw new Error("the plugin does not know this method");
  }

  disconnected(): void {
    this.started.clear();
  }

  /** Whether the line that confines a command would run: OpenCode judges it too, and it needs bash or zsh. */
  private async takesAddedLine(agent: string | null): Promise<boolean> {
    const { data: settings } = await this.host.client.config.get({ throwOnError: true });
    const shell = (settings as { shell?: string }).shell ?? process.env.SHELL ?? "bash";
    const { data: agents } = await this.host.client.app.agents({ throwOnError: true });
    const rules: unknown = agents.find(({ name }): boolean => name === agent)?.permission;
    if (!Array.isArray(rules) || !/(^|\/)(ba|z)sh$/.test(shell)) return false;
    const isDefault = ({ permission, pattern }: HostRule): boolean =>
      pattern === "*" && (permission === "*" || permission === "bash");
    return (rules as HostRule[]).filter(isDefault).at(-1)?.action === "allow";
  }

  private connect(): Connection {
    if (this.connection && !this.connection.failure) return this.connection;
    this.started.clear();
    this.connection = new Connection();
    return this.connection;
  }

  /** Starts a session once. One that failed to start is tried again at its next call. */
  private start(connection: Connection, session: string): Promise<void> {
    const starting = this.started.get(session) ?? this.open(connection, session);
    this.started.set(session, starting);
    starting.catch((): boolean => this.started.get(session) === starting && this.started.delete(session));
    return starting;
  }

  /** A subagent's asks go to its parent, so that is started first. */
  private async open(connection: Connection, session: string): Promise<void> {
    await connection.request("initialize", { protocol: PROTOCOL });
    const { parent } = await this.describeSession(session);
    if (parent !== undefined) await this.start(connection, parent);
    connection.clients.set(session, this);
    const prompts = HAS_TERMINAL && parent === undefined;
    const description = { session, parent, prompts, host: "opencode", cwd: this.host.directory };
    const { notices } = await connection.request<Started>("session/start", description);
    if (parent === undefined && notices.length > 0) this.warn(notices.join("\n"));
  }

  private async describeSession(id: string): Promise<{ parent: string | undefined; agent: string | null }> {
    const { data } = await this.host.client.session.get({ path: { id }, throwOnError: true });
    return { parent: data.parentID, agent: (data as { agent?: string }).agent ?? null };
  }

  private warn(message: string): void {
    if (!HAS_TERMINAL) return void process.stderr.write(`sayso: ${message}\n`);
    const body = { title: "sayso", message, variant: "warning" } as const;
    this.host.client.tui.showToast({ body }).catch((): void => {});
  }
}
