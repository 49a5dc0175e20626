// Before each turn: takes the denied tools and skills out of what the model sees.

import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { BeforeAgentStartEvent } from "@earendil-works/pi-coding-agent";
import type { Prepared } from "./protocol.ts";
import type { Session } from "./session.ts";

const LISTED_SKILL: RegExp = /[ \t]*<skill>\s*<name>([^<]*)<\/name>[\s\S]*?<\/skill>\n?/g;

export async function hideDenied(session: Session, event: BeforeAgentStartEvent): Promise<void> {
  const { pi, memory } = session;
  const [options, active] = [event.systemPromptOptions, pi.getActiveTools()];
  // Unless Pi has chosen anew, the tools that were hidden are judged again, so a lifted deny brings one back.
  const offered = memory.tools && isDeepStrictEqual(memory.tools.shown, active) ? memory.tools.offered : active;
  session.skills = options.skills.map(({ name, filePath, baseDir }) => ({
    name,
    path: basename(filePath) === "SKILL.md" ? baseDir : filePath,
  }));
  const { tools, skills, yolo } = await session.request<Prepared>("prepare", {
    tools: offered,
    skills: session.skills,
  });

  memory.tools = { offered, shown: tools };
  if (!isDeepStrictEqual(tools, active)) pi.setActiveTools(tools);
  options.skills = options.skills.filter((skill) => skills.includes(skill.name));

  // An earlier extension may have chosen the turn's tools, or fixed the prompt's text, itself.
  if (!isDeepStrictEqual(options.selectedTools, active)) {
    options.selectedTools = options.selectedTools.filter((tool) => tools.includes(tool) || !offered.includes(tool));
  }
  if (options.forceSystemPrompt !== undefined) {
    const isDenied = (name: string): boolean =>
      !skills.includes(name) && session.skills.some((skill) => skill.name === name);
    options.forceSystemPrompt = options.forceSystemPrompt.replace(LISTED_SKILL, (listing, name: string) =>
      isDenied(name) ? "" : listing,
    );
  }
  session.showYolo(yolo);
}
