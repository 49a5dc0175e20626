// The service that other extensions find under pi-permission-system's keys.

import { details, provenance } from "./events.ts";
import { type Action, type Ask, describe, type Input, type Kind, type Queried } from "./protocol.ts";
import { globals } from "./shared.ts";

const ROOT_KEY: symbol = Symbol.for("@gotgenes/pi-permission-system:service");
const SESSIONS_KEY: symbol = Symbol.for("@gotgenes/pi-permission-system:session-services");

type Reader = (input: Input) => unknown;
type Link = (details: object, query: Query, log: object) => unknown;
type Dispose = () => void;

/** What a service needs of its session. */
export interface Owner {
  readonly id: string;
  query(surface: string, value: string | undefined, agent: string | undefined): Queried;
  update(method: string, params: object): void;
  tell(message: string, level: "error"): void;
}

interface Handlers {
  link: Link;
  extractor: Reader;
  formatter: Reader;
}

interface CheckResult {
  toolName: string;
  state: Action;
  source: string;
  origin: string;
  matchedPattern: string | undefined;
  reason: string | undefined;
  command: string | undefined;
  target: string | undefined;
}

interface Query {
  checkPermission(surface: string, value?: string, agentName?: string): CheckResult;
  getToolPermission(toolName: string, agentName?: string): Action;
  isToolFullyDenied(toolName: string, agentName?: string): boolean;
}

interface Published extends Query {
  registerAuthorizer(name: string, link: Link): Dispose;
  registerToolAccessExtractor(toolName: string, extractor: Reader): Dispose;
  registerToolInputFormatter(toolName: string, formatter: Reader): Dispose;
}

/** Links expect a log of their own. Only their verdicts reach the review log. */
const UNRECORDED: object = { review(): void {}, debug(): void {} };

function bySession(): Map<string, Published> {
  return (globals[SESSIONS_KEY] ??= new Map()) as Map<string, Published>;
}

function checkResult(surface: string, { decision, deciding }: Queried): CheckResult {
  const { origin, matchedPattern } = provenance(deciding);
  const family = /^(path|external_directory)(_read|_write)?$/.test(surface) ? "special" : "tool";
  const ruled = ["bash", "mcp", "skill"].includes(surface) ? surface : matchedPattern ? family : "default";
  return {
    toolName: surface,
    state: decision,
    source: origin === "session" ? "session" : ruled,
    origin,
    matchedPattern,
    reason: deciding?.rule?.reason ?? undefined,
    command: surface === "bash" ? deciding?.subject : undefined,
    target: surface === "mcp" ? deciding?.subject : undefined,
  };
}

export class Service {
  private readonly session: Owner;
  /** An in-process subagent also uses what its parent has registered. */
  private readonly parent: Service | undefined;
  private readonly handlers: { [K in Kind]: Map<string, Handlers[K]> } = {
    link: new Map(),
    extractor: new Map(),
    formatter: new Map(),
  };
  private readonly query: Query = {
    checkPermission: (surface, value, agent) => checkResult(surface, this.ask(surface, value, agent)),
    getToolPermission: (tool, agent) => this.ask(tool, undefined, agent).decision,
    isToolFullyDenied: (tool, agent) => this.ask(tool, undefined, agent).hidden,
  };
  private readonly published: Published = {
    ...this.query,
    registerAuthorizer: (name, link) => this.register("link", name, link),
    registerToolAccessExtractor: (tool, extractor) => this.register("extractor", tool, extractor),
    registerToolInputFormatter: (tool, formatter) => this.register("formatter", tool, formatter),
  };

  constructor(session: Owner, parent: Service | undefined) {
    this.session = session;
    this.parent = parent;
  }

  publish(asRoot: boolean): void {
    bySession().set(this.session.id, this.published);
    if (asRoot) globals[ROOT_KEY] = this.published;
  }

  unpublish(): void {
    if (bySession().get(this.session.id) === this.published) bySession().delete(this.session.id);
    if (globals[ROOT_KEY] === this.published) delete globals[ROOT_KEY];
  }

  registrations(): { kind: string; name: string }[] {
    const own = Object.entries(this.handlers).flatMap(([kind, named]) =>
      [...named.keys()].map((name) => ({ kind, name })),
    );
    return [...(this.parent?.registrations() ?? []), ...own];
  }

  async review(name: string, ask: Ask): Promise<object> {
    const facts = {
      ...details(ask),
      toolName: ask.tool,
      command: ask.isCommand ? ask.subject : undefined,
      path: ask.parts.find((part) => /^(path|external_directory|read|write|edit)/.test(part.surface))?.subject,
      skillName: ask.parts.find((part) => part.surface === "skill")?.subject,
      target: ask.parts.find((part) => part.surface === "mcp")?.subject,
    };
    const verdict = await this.find("link", name)?.(facts, this.query, UNRECORDED);
    const { kind, reason } = (verdict ?? {}) as { kind?: unknown; reason?: unknown };
    return { verdict: kind, reason };
  }

  async extract(tool: string, input: Input): Promise<object> {
    return { paths: [(await this.find("extractor", tool)?.(input)) ?? []].flat() };
  }

  async format(tool: string, input: Input): Promise<object> {
    return { text: await this.find("formatter", tool)?.(input) };
  }

  private find<K extends Kind>(kind: K, name: string): Handlers[K] | undefined {
    return this.handlers[kind].get(name) ?? this.parent?.find(kind, name);
  }

  /** With no answer to be had, everything is denied. */
  private ask(surface: string, value: string | undefined, agent: string | undefined): Queried {
    try {
      return this.session.query(surface, value, agent);
    } catch (error) {
      this.session.tell(describe(error), "error");
      return { decision: "deny", deciding: null, hidden: true };
    }
  }

  private register<K extends Kind>(kind: K, name: string, handler: Handlers[K]): Dispose {
    const named = this.handlers[kind];
    if (typeof name !== "string") throw new TypeError(`sayso: the name of a ${kind} must be a string`);
    if (named.has(name)) throw new Error(`sayso: the ${kind} for "${name}" is already registered`);
    named.set(name, handler);
    this.session.update("register", { kind, name });
    return (): void => {
      if (named.get(name) !== handler) return;
      named.delete(name);
      if (!this.find(kind, name)) this.session.update("unregister", { kind, name });
    };
  }
}
