// Whole processes, timed from before they are started until they have ended.

import assert from "node:assert/strict";
import { once } from "node:events";
import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { inTime, newFolder, start, TOOLSET } from "../lab.js";
import { megabytesOf } from "../measure.js";

const outputs = newFolder("output");

/** Output goes to files, so that reading it takes no core from the program. */
export async function run({ root, env }, [program, ...args], expectedStatus = 0) {
  const paths = ["stdout", "stderr"].map((name) => join(outputs, name));
  const files = paths.map((path) => openSync(path, "w"));
  const started = performance.now();
  const [status] = await inTime(
    program,
    once(start(program, args, { cwd: root, env, stdio: ["ignore", ...files] }), "exit"),
  );
  const ms = performance.now() - started;
  files.forEach((file) => closeSync(file));
  const [stdout, stderr] = paths.map((path) => readFileSync(path, "utf8"));
  assert.equal(
    status,
    expectedStatus,
    `${program} ${args.join(" ")} exited with ${status}: ${stderr}${stdout.slice(0, 2000)}`,
  );
  return { ms, stdout, stderr };
}

export const toolset = (workspace, args, expectedStatus) => run(workspace, [TOOLSET, ...args], expectedStatus);

/** The same under GNU time, which adds the peak memory. */
export async function weighedToolset(workspace, args, expectedStatus) {
  const path = join(outputs, "peak");
  const ran = await run(
    workspace,
    ["time", "--quiet", "--format=%M", `--output=${path}`, TOOLSET, ...args],
    expectedStatus,
  );
  return { ...ran, megabytes: megabytesOf(readFileSync(path, "utf8")) };
}
