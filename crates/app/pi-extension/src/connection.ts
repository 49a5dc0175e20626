// One `sayso serve` process, and the JSON-RPC that goes both ways over its pipes.

import { type ChildProcessWithoutNullStreams, spawn, spawnSync } from "node:child_process";
import { Socket } from "node:net";
import { BINARY } from "./binary.ts";
import { type Callback, describe } from "./protocol.ts";

interface Message {
  id?: number | null;
  method?: string;
  params?: { session?: string; id?: number };
  result?: unknown;
  error?: { message: string };
}

interface Waiting {
  resolve(result: unknown): void;
  reject(error: Error): void;
}

/** The extension's end of one session. */
export interface Client {
  answer(callback: Callback, withdrawn: AbortSignal): Promise<unknown>;
  disconnected(): void;
}

const QUERY_TIMEOUT_MS: number = 30_000;
const START_TIMEOUT_MS: number = 10_000;

/** Half a surrogate pair is not valid on the wire. It becomes U+FFFD, as it does when Node runs the call. */
function mend(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.toWellFormed() : value;
}

function encode(message: object): string {
  return `${JSON.stringify({ jsonrpc: "2.0", ...message }, mend)}\n`;
}

/** Makes `requests` of a process of their own, and returns the last result. For callers that cannot wait. */
export function requestSync<T>(requests: [string, object][]): T {
  const input = requests.map(([method, params], id): string => encode({ id, method, params })).join("");
  const ran = spawnSync(BINARY, ["serve"], {
    input,
    encoding: "utf8",
    timeout: QUERY_TIMEOUT_MS,
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  if (ran.status !== 0) throw new Error(`${BINARY} serve failed: ${ran.error?.message ?? ran.stderr.trim()}`);
  const replies: Message[] = JSON.parse(`[${ran.stdout.trim().replaceAll("\n", ",")}]`);
  const failure = replies.find((reply): boolean => reply.error !== undefined)?.error;
  const last = replies.find((reply): boolean => reply.id === requests.length - 1);
  if (failure || !last) throw new Error(failure?.message ?? `${BINARY} serve gave no answer`);
  return last.result as T;
}

export class Connection {
  readonly clients: Map<string, Client> = new Map();
  /** Why the process is gone, once it is. */
  failure: Error | undefined;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly waiting: Map<number, Waiting> = new Map();
  private readonly answering: Map<number, AbortController> = new Map();
  private nextId: number = 1;
  private unread: string = "";
  private complaint: string = "";

  constructor() {
    // In a group of its own, Ctrl-C does not reach it. It ends when its input closes.
    this.child = spawn(BINARY, ["serve"], { detached: process.platform !== "win32", windowsHide: true });
    this.child.on("error", (error): void => this.fail(error.message));
    this.child.on("close", (code, signal): void => this.fail(this.complaint.trim() || `exit ${signal ?? code}`));
    this.child.stdin.on("error", (error): void => this.fail(error.message));
    this.child.stdout.setEncoding("utf8").on("data", (text: string): void => this.read(text));
    const silence = setTimeout((): void => this.fail("it did not answer"), START_TIMEOUT_MS).unref();
    this.child.stdout.once("data", (): void => clearTimeout(silence));
    this.child.stderr.setEncoding("utf8").on("data", (text: string): void => {
      this.complaint = (this.complaint + text).slice(-1000);
    });
  }

  request<T>(method: string, params: object, signal?: AbortSignal): Promise<T> {
    const id = this.nextId++;
    const cancel = (): void => this.abandon(id, "the call was cancelled");
    return new Promise<T>((resolve, reject): void => {
      if (this.failure) throw this.failure;
      signal?.throwIfAborted();
      this.send({ id, method, params });
      this.waiting.set(id, { resolve: (result): void => resolve(result as T), reject });
      signal?.addEventListener("abort", cancel);
      this.holdProcess();
    }).finally((): void => {
      signal?.removeEventListener("abort", cancel);
      this.waiting.delete(id);
      this.holdProcess();
    });
  }

  /** Forgets a session. The process ends with its last one. */
  release(session: string, client: Client): void {
    if (this.clients.get(session) === client) this.clients.delete(session);
    if (this.clients.size > 0) return;
    this.failure ??= new Error("the session has ended");
    this.child.stdin.end();
  }

  private send(message: object): void {
    if (!this.failure) this.child.stdin.write(encode(message));
  }

  private abandon(id: number, why: string): void {
    this.send({ method: "cancel", params: { id } });
    this.waiting.get(id)?.reject(new Error(why));
  }

  /** Node stays alive for this process only while a reply is awaited. */
  private holdProcess(): void {
    const pipes: unknown[] = [this.child.stdin, this.child.stdout, this.child.stderr];
    for (const handle of [this.child, ...pipes.filter((pipe) => pipe instanceof Socket)]) {
      if (this.waiting.size > 0) handle.ref();
      else handle.unref();
    }
  }

  private read(text: string): void {
    const lines = text.split("\n");
    lines[0] = this.unread + lines[0];
    this.unread = lines.pop() ?? "";
    try {
      for (const line of lines) this.receive(JSON.parse(line));
    } catch (error) {
      this.fail(`its output cannot be read: ${describe(error)}`);
    }
  }

  private receive(message: Message): void {
    const { id, method, error } = message;
    if (method === "cancel") this.answering.get(message.params?.id ?? 0)?.abort();
    else if (method !== undefined) void this.answer(message);
    // The server could not tell which request it was refusing.
    else if (typeof id !== "number") this.waiting.forEach((_, any) => this.abandon(any, `${error?.message}`));
    else if (error) this.waiting.get(id)?.reject(new Error(error.message));
    else this.waiting.get(id)?.resolve(message.result);
  }

  private async answer(message: Message): Promise<void> {
    const [id, withdrawal] = [message.id, new AbortController()];
    const reply = (body: object): void => (typeof id === "number" ? this.send({ id, ...body }) : undefined);
    if (typeof id === "number") this.answering.set(id, withdrawal);
    try {
      const client = this.clients.get(message.params?.session ?? "");
      if (!client) throw new Error("the session has ended");
      reply({ result: (await client.answer(message as Callback, withdrawal.signal)) ?? null });
    } catch (error) {
      reply({ error: { code: -32000, message: describe(error) } });
    }
    this.answering.delete(id ?? 0);
  }

  private fail(cause: string): void {
    this.failure ??= new Error(`\`${BINARY} serve\` is not running (${cause})`);
    this.child.kill();
    for (const waiting of this.waiting.values()) waiting.reject(this.failure);
    for (const withdrawal of this.answering.values()) withdrawal.abort();
    for (const client of this.clients.values()) client.disconnected();
    this.clients.clear();
  }
}
