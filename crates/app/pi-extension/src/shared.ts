// What the sessions of one Pi process share. Each loads its own copy of these modules, so it lives in globals.

import { Connection } from "./connection.ts";

/** What outlasts a reload. */
export interface Memory {
  yolo?: boolean;
  /** The tools as Pi had them, and as they were left for the model. */
  tools?: { offered: string[]; shown: string[] };
}

interface Shared {
  connection?: Connection;
  /** Read through `sessions` in session.ts, which knows their type. */
  sessions: Map<string, unknown>;
  memories: Map<string, Memory>;
  /** The parent of each in-process subagent. */
  children: Map<string, string | undefined>;
}

export const globals = globalThis as Record<symbol, unknown>;

const fresh: Shared = { sessions: new Map(), memories: new Map(), children: new Map() };
export const shared = (globals[Symbol.for("sayso:shared:1")] ??= fresh) as Shared;

/** The running process, or a new one. */
export function connect(): Connection {
  if (!shared.connection || shared.connection.failure) shared.connection = new Connection();
  return shared.connection;
}
