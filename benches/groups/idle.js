// The CPU of a server that has a tool set open and its engine connected, and is asked nothing.

import { setTimeout as sleep } from "node:timers/promises";
import { openLive } from "../clients/editor.js";
import { assertMarked } from "../clients/typist.js";
import { MISSPELT, smallWorkspace } from "../fixtures/toolsets.js";
import { cpuMeter } from "../measure.js";
import { alone } from "../report.js";

const SETTLING_MS = 1000;
const SECONDS = 5;

export default async function* () {
  const workspace = await smallWorkspace();
  const file = await openLive(workspace, workspace.toolset("flawed"));
  await sleep(SETTLING_MS);
  const used = cpuMeter(file.editor.pid);
  await sleep(SECONDS * 1000);
  const ms = used();
  assertMarked((await file.diagnose()).findings, [MISSPELT]);
  yield alone(`CPU used by an idle server in ${SECONDS} seconds`, ms, { limit: 1 });
}
