// `check`, `fmt` and `tools`, as whole processes.

import assert from "node:assert/strict";
import { weighedToolset } from "../clients/command.js";
import { checkFlawed, format, listTools } from "../clients/probes.js";
import { repositoryWorkspace } from "../fixtures/repository.js";
import { JIRA_METHODS, largeWorkspace, smallWorkspace } from "../fixtures/toolsets.js";
import { medians } from "../measure.js";
import { alone, growthOfBoth } from "../report.js";
import { METHODS } from "../servers/api.js";

async function* onOneFile(size, workspace, methods, rounds) {
  const probes = {
    check: checkFlawed(workspace, ["flawed"]),
    fmt: format(workspace),
    tools: listTools(workspace, methods),
  };
  for (const [command, probe] of Object.entries(probes)) {
    const [{ ms }] = await medians({ rounds }, probe);
    yield alone(`\`toolset ${command}\`, ${size} tool set`, ms);
  }
}

const checkAll = (workspace) => async () => {
  const ran = await weighedToolset(workspace, ["check"]);
  // The configuration is one more file.
  const files = (workspace.teams.length * 2 + 1).toLocaleString("en-US");
  assert.match(ran.stderr, new RegExp(`Checked ${files} files: 0 errors, 0 warnings\\.`));
  return ran;
};

/** No generated tool set is indented as the formatter wants. */
const formatAll = (workspace) => async () => {
  const ran = await weighedToolset(workspace, ["fmt", "--check"], 1);
  assert.equal(ran.stdout.trimEnd().split("\n").length, workspace.teams.length);
  return ran;
};

export default async function* () {
  yield* onOneFile("small", await smallWorkspace(), JIRA_METHODS.length, 20);
  yield* onOneFile("100 kB", await largeWorkspace(100), 100 * METHODS.length, 5);
  const repositories = [await repositoryWorkspace(5_000), await repositoryWorkspace(50_000)];
  for (const [command, probe] of [
    ["check", checkAll],
    ["fmt --check", formatAll],
  ]) {
    const pair = await medians({ rounds: 3 }, ...repositories.map(probe));
    yield* growthOfBoth(`\`toolset ${command}\`, 5,000 and 50,000 folders`, pair);
  }
}
