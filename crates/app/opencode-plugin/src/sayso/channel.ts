// Carries an ask from the plugin to the dialog. OpenCode runs them in two threads of one process.

import { randomUUID } from "node:crypto";
import { BroadcastChannel, isMainThread } from "node:worker_threads";
import type { Answer, Prompt } from "./protocol.ts";

/** OpenCode runs its plugins in a worker only when the main thread draws its terminal interface. */
export const HAS_TERMINAL: boolean = !isMainThread;

const RECEIPT_TIMEOUT_MS: number = 10_000;

export type Message =
  | { kind: "ask"; id: string; prompt: Prompt }
  | { kind: "received" | "withdrawn"; id: string }
  | { kind: "answered"; id: string; answer: Answer };

export interface Channel {
  send(message: Message): void;
  close(): void;
}

export function openChannel(receive: (message: Message) => void): Channel {
  const channel = new BroadcastChannel("sayso");
  channel.addEventListener("message", (event): void => receive((event as MessageEvent).data));
  // oxlint-disable-next-line unicorn/require-post-message-target-origin -- a channel has no origin
  return { send: (message): void => channel.postMessage(message), close: (): void => channel.close() };
}

/** Fails if no dialog takes the ask, which then goes to an inbox or is refused. */
export function askPerson(prompt: Prompt, withdrawn: AbortSignal): Promise<Answer> {
  const id = randomUUID();
  const { promise, resolve, reject } = Promise.withResolvers<Answer>();
  const giveUp = (why: string): void => {
    channel.send({ kind: "withdrawn", id });
    reject(new Error(why));
  };
  const withdraw = (): void => giveUp("the ask was withdrawn");
  const silence = setTimeout(giveUp, RECEIPT_TIMEOUT_MS, "OpenCode has not loaded sayso's dialog");
  const channel = openChannel((message): void => {
    if (message.id !== id) return;
    clearTimeout(silence);
    if (message.kind === "answered") resolve(message.answer);
  });
  withdrawn.addEventListener("abort", withdraw);
  channel.send({ kind: "ask", id, prompt });
  return promise.finally((): void => {
    clearTimeout(silence);
    withdrawn.removeEventListener("abort", withdraw);
    channel.close();
  });
}
