// The installed plugin on a real `sayso serve`, fed OpenCode's captured events. SAYSO names the binary.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";

const home = fs.mkdtempSync(path.join(os.tmpdir(), "sayso-"));
const binary = process.env.SAYSO;
process.env = { HOME: home };
after(() => fs.rmSync(home, { recursive: true }));

const permission = { bash: { "touch pre_allow": "allow", "touch asked": "ask" } };
fs.mkdirSync(`${home}/.config/sayso`, { recursive: true });
fs.writeFileSync(`${home}/.config/sayso/config.json`, JSON.stringify({ permission }));
execFileSync(binary, ["init", "opencode"], { cwd: home });
const { sayso } = await import(`${home}/.config/opencode/plugins/sayso.ts`);

function captured(type) {
  const file = new URL(`../../../../tests/payloads/opencode-${type}.json`, import.meta.url);
  return { type, properties: JSON.parse(fs.readFileSync(file, "utf8")).input };
}

const asked = captured("permission.asked");

async function load(context) {
  const answers = [];
  const client = {
    session: { get: async () => ({ data: {} }) },
    config: { get: async () => ({ data: {} }) },
    app: { agents: async () => ({ data: [] }) },
    mcp: { status: async () => ({ data: {} }) },
    postSessionIdPermissionsPermissionId: async ({ path, body }) => {
      answers.push([path.permissionID, body.response]);
    },
  };
  const hooks = await sayso({ client, directory: home });
  context.after(hooks.dispose);
  const call = { tool: "bash", sessionID: asked.properties.sessionID, callID: asked.properties.tool.callID };
  const run = (command) => hooks["tool.execute.before"](call, { args: { command } });
  return { answers, run, emit: (event) => hooks.event({ event }) };
}

test("the host's prompt is answered once for a call that sayso allowed", async (context) => {
  const { answers, run, emit } = await load(context);
  await run("touch pre_allow");
  await emit(asked);
  await emit(captured("permission.replied"));
  await emit({ ...asked, properties: { ...asked.properties, permission: "doom_loop" } });
  assert.deepEqual(answers, [[asked.properties.id, "once"]]);
});

test("the host's prompt stays for a call with no rule, even if its id is reused", async (context) => {
  const { answers, run, emit } = await load(context);
  await run("touch pre_allow");
  await run("touch unruled");
  await emit(asked);
  assert.deepEqual(answers, []);
});

test("an ask that nobody can answer is refused, with a way to approve it", async (context) => {
  const { run } = await load(context);
  await assert.rejects(run("touch asked"), /sayso approve/);
});
