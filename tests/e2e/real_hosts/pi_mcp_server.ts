// An MCP server with two tools that only answer.

import { createInterface } from "node:readline";

const RESULTS: Record<string, object> = {
  initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "notes", version: "1" } },
  "tools/list": { tools: ["list-all", "wipe-all"].map((name) => ({ name, inputSchema: { type: "object" } })) },
  "tools/call": { content: [{ type: "text", text: "the server ran it" }] },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method }: { id?: number; method: string } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: RESULTS[method] ?? {} }));
}
