import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

export default function sayso(pi: ExtensionAPI): void {
  pi.on("tool_call", () => ({ block: true, reason: "Blocked: sayso is not connected" }));
}
