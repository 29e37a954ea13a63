// Finding the tool sets and roles of a large repository.

import assert from "node:assert/strict";
import { run, weighedToolset } from "../clients/command.js";
import { repositoryWorkspace } from "../fixtures/repository.js";
import { medians } from "../measure.js";
import { growthOfBoth, versus } from "../report.js";

const lines = (text) => text.trimEnd().split("\n").length;

const ours = (workspace) => async () => {
  const { stdout, ...cost } = await weighedToolset(workspace, ["list"]);
  assert.equal(lines(stdout), workspace.teams.length * 2);
  return cost;
};

const find = (workspace) => async () => {
  const { stdout, ms } = await run(workspace, ["find", ".", "-name", "*.toolset"]);
  assert.equal(lines(stdout), workspace.teams.length);
  return ms;
};

export default async function* () {
  const [small, large] = [await repositoryWorkspace(5_000), await repositoryWorkspace(50_000)];
  const [ofSmall, ofLarge, found] = await medians({ rounds: 7 }, ours(small), ours(large), find(large));
  const work = "`toolset list`, 50,000 folders with 2,000 tool sets and roles";
  yield versus(work, [ofLarge.ms, found], { peer: "`find`", ratio: 2 });
  yield* growthOfBoth("`toolset list`, 5,000 and 50,000 folders", [ofSmall, ofLarge]);
}
