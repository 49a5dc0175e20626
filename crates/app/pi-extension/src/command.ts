// The `/permission-system` command.

import type { Session } from "./session.ts";

export const SUBCOMMANDS: string[] = ["show", "yolo on", "yolo off", "grants", "grants clear"];

/** Runs a subcommand, and returns what to tell the person. */
export async function runCommand(session: Session, line: string): Promise<string> {
  const words = line.trim().split(/\s+/).join(" ");
  switch (words) {
    case "":
    case "show":
      return `\n${(await session.request<{ text: string }>("show", {})).text}`;
    case "yolo":
      return switchYolo(session, !(await session.request<{ yolo: boolean }>("yolo", {})).yolo);
    case "yolo on":
    case "yolo off":
      return switchYolo(session, words === "yolo on");
    case "grants":
    case "grants clear":
      return (await session.request<{ text: string }>("grants", { clear: words === "grants clear" })).text;
    default:
      return `usage: /permission-system ${SUBCOMMANDS.join(" | ")}`;
  }
}

async function switchYolo(session: Session, on: boolean): Promise<string> {
  const { yolo } = await session.request<{ yolo: boolean }>("yolo", { on });
  session.memory.yolo = on;
  session.showYolo(yolo);
  if (yolo) return "yolo is on for this session: asks are allowed, and denies still hold";
  return on ? "yolo stays off while a policy file is invalid" : "yolo is off for this session";
}
