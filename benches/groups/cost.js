// The token cost of a method on recursive messages, whose schema would be too large to build.

import assert from "node:assert/strict";
import { toolset } from "../clients/command.js";
import { JSON_SERVER, openLive, startPeer } from "../clients/editor.js";
import { assertMarked } from "../clients/typist.js";
import { entry, toolsetText } from "../fixtures/toolsets.js";
import { createWorkspace } from "../fixtures/workspace.js";
import { medians } from "../measure.js";
import { alone, versus } from "../report.js";
import { FOREST } from "../servers/api.js";
import { startEngine } from "../servers/start.js";

const SHALLOW = 3;
const DEEP = 10;

async function hintedCost(file, change) {
  const { result, ms } = await file.ask("inlayHint", { range: file.range(0, file.text.length) }, change);
  return { ms, tokens: Number(/([\d,]+) tokens/.exec(result[0].label)[1].replaceAll(",", "")) };
}

function deepen(file) {
  const offset = file.after('"with_max_depth": ');
  return file.replace(offset, offset + 1, String(DEEP));
}

/** Types a space or takes it back, which changes no cost. */
const press = (file) => (file.text.startsWith("{ ") ? file.replace(1, 2, "") : file.replace(1, 1, " "));

export default async function* () {
  const forest = toolsetText([entry(FOREST, ["Plant"], { schema_configuration: { with_max_depth: SHALLOW } })]);
  const workspace = await createWorkspace({ engines: { engine: (await startEngine()).address }, toolsets: { forest } });
  const path = workspace.toolset("forest");
  const built = JSON.parse((await toolset(workspace, ["tools", "forest", "Plant", "--format", "json"])).stdout)[0];

  const firstTime = async () => {
    const file = await openLive(workspace, path);
    assert.equal((await hintedCost(file)).tokens, built.tokens);
    const cost = await hintedCost(file, deepen(file));
    await file.editor.stop();
    return cost;
  };
  const [{ ms, tokens }] = await medians({ rounds: 9 }, firstTime);
  assert(tokens > built.tokens * 3 ** (DEEP - SHALLOW), `${tokens} tokens is too few for depth ${DEEP}`);
  yield alone(`Cost of a recursive method at depth 10 (${tokens.toLocaleString("en-US")} tokens), first time`, ms, {
    limit: 10,
  });

  const [ours, theirs] = [await openLive(workspace, path), (await startPeer(workspace)).open(path)];
  [ours, theirs].forEach((file) => file.tell(deepen(file)));
  const hint = async () => {
    const cost = await hintedCost(ours, press(ours));
    assert.equal(cost.tokens, tokens);
    return cost.ms;
  };
  const diagnostics = (file, words) => async () => {
    const diagnosed = await file.diagnose(press(file));
    assertMarked(diagnosed.findings, words);
    return diagnosed.ms;
  };
  const probes = [hint, diagnostics(ours, ["Plant"]), diagnostics(theirs, [])];
  const [known, overBudget, keystroke] = await medians({ rounds: 500, warmUp: 200 }, ...probes);
  const goal = { peer: `${JSON_SERVER}, keystroke to diagnostics`, ratio: 1 };
  yield versus("Keystroke to a recursive method's cost at depth 10, once known", [known, keystroke], goal);
  yield versus("Keystroke to its `schema-too-large` warning, with the depth that fits", [overBudget, keystroke], goal);
}
