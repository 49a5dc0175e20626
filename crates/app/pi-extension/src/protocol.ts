// The parts of the `sayso serve` protocol that this extension uses.

export const PROTOCOL: number = 1;

export type Action = "allow" | "ask" | "deny";
export type Kind = "link" | "extractor" | "formatter";
export type Input = Record<string, unknown>;

export interface Finding {
  surface: string;
  subject: string;
  basis: string;
  rule: { pattern: string; surface: string; origin: string; reason: string | null } | null;
  grant: { pattern: string } | null;
}

export interface Started {
  notices: string[];
  yolo: boolean;
  subagent: boolean;
}

export interface Prepared {
  tools: string[];
  skills: string[];
  yolo: boolean;
}

export interface Outcome {
  allowed: boolean;
  resolution: string;
  reason: string;
  deciding: Finding | null;
  ask: string | null;
  /** If it is there, the command may run only in this form. */
  confinement?: { command: string } | null;
  yolo: boolean;
}

export interface Queried {
  decision: Action;
  deciding: Finding | null;
  hidden: boolean;
}

export interface Grant {
  surface: string;
  pattern: string;
  label: string;
}

export interface Ask {
  id: string;
  source: string;
  tool: string;
  subject: string;
  isCommand: boolean;
  forwarded: boolean;
  requester: { session: string; agent: string | null };
  parts: { surface: string; subject: string; pattern: string | null }[];
  grants: Grant[];
  text: string;
}

export interface Prompt {
  ask: Ask;
  choices: { answer: string; label: string }[];
}

export interface Answer {
  answer: string;
  reason?: string | undefined;
  patterns?: string[];
}

export interface Skill {
  name: string;
  path: string;
}

/** Everything that `sayso serve` sends unasked. */
export type Callback =
  | { method: "prompt"; params: Prompt }
  | { method: "link"; params: { name: string; ask: Ask } }
  | { method: "extract" | "format"; params: { name: string; input: Input } }
  | { method: "warning"; params: { message: string } };

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
