// From starting the server's process to the first diagnostic.

import { readFileSync } from "node:fs";
import { run } from "../clients/command.js";
import { JSON_SERVER, startOurs, startPeer } from "../clients/editor.js";
import { assertMarked } from "../clients/typist.js";
import { smallWorkspace } from "../fixtures/toolsets.js";
import { medians } from "../measure.js";
import { alone, versus } from "../report.js";

export default async function* () {
  const workspace = await smallWorkspace();
  const path = workspace.toolset("clean");
  const text = readFileSync(path, "utf8").replace("with_max_depth", "with_max_dept");
  const probe = (startServer) => async () => {
    const started = performance.now();
    const editor = await startServer(workspace);
    const { findings, arrived } = await editor.open(path, text).diagnose();
    assertMarked(findings, ["with_max_dept"]);
    await editor.stop();
    return arrived - started;
  };
  const floor = async () => (await run(workspace, ["true"])).ms;
  const [ours, peer, nothing] = await medians({ rounds: 20 }, probe(startOurs), probe(startPeer), floor);
  yield versus("Process start to first diagnostic", [ours, peer], { peer: JSON_SERVER, ratio: 10 });
  yield alone("For scale: starting `true`, a cost that every whole process below includes", nothing);
}
