// Before each turn: takes the denied tools and skills out of what the model sees.

import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { BeforeAgentStartEvent } from "@earendil-works/pi-coding-agent";
import { describe, type Prepared } from "./protocol.ts";
import type { Session } from "./session.ts";

type PromptOptions = BeforeAgentStartEvent["systemPromptOptions"];

const LISTED_SKILL: RegExp = /[ \t]*<skill>\s*<name>([^<]*)<\/name>[\s\S]*?<\/skill>\n?/g;

export async function hideDenied(session: Session, options: PromptOptions): Promise<void> {
  session.skills = options.skills.map(({ name, filePath, baseDir }) => ({
    name,
    path: basename(filePath) === "SKILL.md" ? baseDir : filePath,
  }));
  const active = session.pi.getActiveTools();
  const hidden = await hideTools(session);
  options.skills = options.skills.filter((skill) => !hidden.skills.includes(skill.name));

  // An earlier extension may have chosen the turn's tools, or fixed the prompt's text, itself.
  if (!isDeepStrictEqual(options.selectedTools, active)) {
    options.selectedTools = options.selectedTools.filter((tool) => !hidden.tools.includes(tool));
  }
  if (options.forceSystemPrompt !== undefined) {
    options.forceSystemPrompt = options.forceSystemPrompt.replace(LISTED_SKILL, (listing, name: string) =>
      hidden.skills.includes(name) ? "" : listing,
    );
  }
}

export async function hideLateTools(session: Session): Promise<void> {
  const shown = session.memory.tools?.shown;
  if (shown && !isDeepStrictEqual(shown, session.pi.getActiveTools())) await hideTools(session);
}

/** Returns what is denied. After a failure nothing is hidden, and the gate blocks every call. */
async function hideTools(session: Session): Promise<{ tools: string[]; skills: string[] }> {
  const { pi, memory, skills } = session;
  const active = pi.getActiveTools();
  // Unless Pi has switched tools off since, the hidden ones are judged again, so a lifted deny brings one back.
  const earlier = memory.tools?.shown.every((tool) => active.includes(tool)) ? memory.tools.offered : [];
  const offered = earlier.every((tool) => active.includes(tool)) ? active : [...new Set([...earlier, ...active])];
  try {
    const kept = await session.request<Prepared>("prepare", { tools: offered, skills });
    // A list that changed during the request is not overwritten with an older one.
    if (!isDeepStrictEqual(pi.getActiveTools(), active)) return await hideTools(session);
    memory.tools = { offered, shown: kept.tools };
    if (!isDeepStrictEqual(kept.tools, active)) pi.setActiveTools(kept.tools);
    session.showYolo(kept.yolo);
    return {
      tools: offered.filter((tool) => !kept.tools.includes(tool)),
      skills: skills.map((skill) => skill.name).filter((name) => !kept.skills.includes(name)),
    };
  } catch (error) {
    session.tell(describe(error), "error");
    return { tools: [], skills: [] };
  }
}
