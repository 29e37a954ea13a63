// The scratch folder and the processes of one run. All of them are gone when it ends.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const TOOLSET = process.env.TOOLSET_BIN;
export const PATIENCE_MS = 60_000;

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "toolset-bench-")));
const children = new Set();
const notes = [];

process.on("exit", () => {
  children.forEach((child) => child.kill("SIGKILL"));
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
});
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(130));

export const newFolder = (name) => mkdtempSync(join(scratch, `${name}-`));

export function start(program, args, options) {
  const child = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"], ...options });
  children.add(child);
  // A write to a server that has died is reported by whoever waits for its answer.
  child.stdin?.on("error", () => {});
  return child.on("exit", () => children.delete(child)).on("error", () => children.delete(child));
}

export async function stop(child) {
  if (!children.has(child)) return;
  child.kill("SIGKILL");
  await once(child, "exit");
}

export const stopChildren = () => Promise.all([...children].map(stop));

/** Something that `--keep` tells the user about. */
export const note = (text) => notes.push(text);

export const keptThings = () => [
  ...notes,
  ...[...children].map((child) => `${child.pid}: ${child.spawnargs.join(" ")}`),
];

/** Polls, so it is for setting up and never for timing. */
export async function until(what, attempt) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(20)) {
    const found = await attempt();
    if (found) return found;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

/** Fails rather than let a lost answer hang the run. */
export function inTime(what, promise) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`Gave up waiting for ${what}.`)), PATIENCE_MS);
    promise.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
