#!/usr/bin/env node
// @ts-check
// Runs the binary from this platform's package. Hooks skip this script: `sayso init` names the binary itself.

import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";

/** The status with which sayso reports any failure that is not a verdict. */
const FAILURE = 2;

/**
 * @param {string} why
 * @returns {never}
 */
function fail(why) {
  process.stderr.write(`sayso: ${why}\n`);
  process.exit(FAILURE);
}

/** @returns {string} */
function findBinary() {
  const name = `@sayso/${process.platform}-${process.arch}`;
  const file = process.platform === "win32" ? "sayso.exe" : "sayso";
  try {
    return createRequire(import.meta.url).resolve(`${name}/bin/${file}`);
  } catch {
    return fail(`the package ${name}, which holds the binary for this machine, is not installed`);
  }
}

const result = spawnSync(findBinary(), process.argv.slice(2), { stdio: "inherit" });
if (result.error) {
  fail(result.error.message);
}
if (result.signal) {
  process.kill(process.pid, result.signal);
}
process.exit(result.status ?? FAILURE);
