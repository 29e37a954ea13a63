// A tool set of 1 MB (1,000 services) beside the one of 100 kB.

import { openLive } from "../clients/editor.js";
import { format, listTools } from "../clients/probes.js";
import { keystrokeProbe } from "../clients/typist.js";
import { largeWorkspace, MISSPELT } from "../fixtures/toolsets.js";
import { medians, peakMegabytes } from "../measure.js";
import { growth, growthOfBoth } from "../report.js";
import { METHODS } from "../servers/api.js";

const SERVICES = [100, 1000];
const SIZES = "tool sets of 100 kB and 1 MB";

export default async function* () {
  const workspaces = [await largeWorkspace(SERVICES[0]), await largeWorkspace(SERVICES[1])];
  const files = await Promise.all(workspaces.map((workspace) => openLive(workspace, workspace.toolset("flawed"))));
  const keystrokes = files.map((file) => keystrokeProbe(file, [MISSPELT]));
  yield growth(`Keystroke to diagnostics, ${SIZES}`, await medians({ rounds: 50 }, ...keystrokes));
  yield growth(
    `The server's peak memory, ${SIZES}`,
    files.map(({ editor }) => peakMegabytes(editor.pid)),
    "MB",
  );
  yield* growthOfBoth(`\`toolset fmt\`, ${SIZES}`, await medians({ rounds: 5 }, ...workspaces.map(format)));
  const tools = workspaces.map((workspace, index) => listTools(workspace, SERVICES[index] * METHODS.length));
  yield* growthOfBoth(`\`toolset tools\`, ${SIZES}`, await medians({ rounds: 1, warmUp: 0 }, ...tools));
}
