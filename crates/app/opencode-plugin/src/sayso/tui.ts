// Puts asks to the person in OpenCode's terminal interface, one at a time.

import type { TuiPluginApi, TuiPluginModule } from "@opencode-ai/plugin/tui";
import { type Channel, type Message, openChannel } from "./channel.ts";
import type { Prompt } from "./protocol.ts";

class Dialogs {
  readonly channel: Channel = openChannel((message): void => this.receive(message));
  private readonly ui: TuiPluginApi["ui"];
  private readonly waiting: Map<string, Prompt> = new Map();
  private shown: string | undefined;

  constructor(ui: TuiPluginApi["ui"]) {
    this.ui = ui;
  }

  private receive(message: Message): void {
    if (message.kind === "ask") {
      this.waiting.set(message.id, message.prompt);
      this.channel.send({ kind: "received", id: message.id });
      this.showNext();
    } else if (message.kind === "withdrawn") {
      this.waiting.delete(message.id);
      if (this.shown === message.id) this.ui.dialog.clear();
    }
  }

  private showNext(): void {
    const [next] = this.waiting;
    if (this.shown !== undefined || next === undefined) return;
    const [id, { ask, choices }] = next;
    const remembered = ask.grants.map((grant): string => grant.label).join(", ");
    const title = `sayso: ${ask.text.trimEnd()}${remembered && `\nTo remember: ${remembered}`}`;
    const options = choices.map(({ answer, label }): { title: string; value: string } => ({
      title: label,
      value: answer,
    }));
    // Dismissing the dialog denies the call.
    let chosen = "deny";
    const onSelect = ({ value }: { value: string }): void => {
      chosen = value;
      this.ui.dialog.clear();
    };
    this.shown = id;
    this.ui.dialog.replace(
      (): unknown => this.ui.DialogSelect({ title, options, onSelect }),
      (): void => this.closed(id, chosen),
    );
    this.ui.dialog.setSize("xlarge");
  }

  private closed(id: string, answer: string): void {
    if (this.waiting.delete(id)) this.channel.send({ kind: "answered", id, answer: { answer } });
    if (this.shown === id) this.shown = undefined;
    // OpenCode is still closing this dialog, and would close the next with it.
    setTimeout((): void => this.showNext());
  }
}

const plugin: TuiPluginModule = {
  id: "sayso",
  tui: async ({ ui, lifecycle }): Promise<void> => {
    const dialogs = new Dialogs(ui);
    lifecycle.onDispose((): void => dialogs.channel.close());
  },
};

export default plugin;
