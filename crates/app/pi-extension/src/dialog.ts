// Puts an ask to the person with Pi's own dialogs, which work in its TUI and over RPC.

import type { ExtensionUIContext, ExtensionUIDialogOptions } from "@earendil-works/pi-coding-agent";
import type { Answer, Grant, Prompt } from "./protocol.ts";

const WITH_REASON: string = "No, provide reason";
const EDIT: string = "Edit what is remembered";

/** Dismissing the dialog denies the call. */
export async function askPerson(ui: ExtensionUIContext, prompt: Prompt, signal: AbortSignal): Promise<Answer> {
  const options: ExtensionUIDialogOptions = { signal, blockedKind: "permission" };
  let grants = prompt.ask.grants;
  const labels = [...prompt.choices.map((choice) => choice.label), WITH_REASON, ...(grants.length ? [EDIT] : [])];
  for (;;) {
    const remembered = grants.length ? `\n\nTo remember: ${grants.map((grant) => grant.label).join(", ")}` : "";
    const label = await ui.select(prompt.ask.text.trimEnd() + remembered, labels, options);
    if (label === WITH_REASON) {
      return { answer: "deny", reason: await ui.input("Why not? The model is told.", undefined, options) };
    }
    if (label !== EDIT) {
      const answer = prompt.choices.find((choice) => choice.label === label)?.answer ?? "deny";
      return { answer, patterns: grants.map((grant) => grant.pattern) };
    }
    grants = await edit(ui, grants, options);
  }
}

async function edit(ui: ExtensionUIContext, grants: Grant[], options: ExtensionUIDialogOptions): Promise<Grant[]> {
  const edited: Grant[] = [];
  for (const grant of grants) {
    const pattern = (await ui.input(`A pattern in place of ${grant.label} (empty keeps it)`, "", options))?.trim();
    edited.push(pattern ? { ...grant, pattern, label: `${grant.surface} ${JSON.stringify(pattern)}` } : grant);
  }
  return edited;
}
