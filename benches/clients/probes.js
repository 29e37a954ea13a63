// Commands that several groups time, each with the test of its answer.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { weighedToolset } from "./command.js";
import { MISSPELT } from "../fixtures/toolsets.js";

/** Checks flawed tool sets with no cached descriptors. Each must give its one finding. */
export const checkFlawed = (workspace, titles) => async () => {
  workspace.forgetDescriptors();
  const ran = await weighedToolset(workspace, ["check", "--format", "json", ...titles.map(workspace.toolset)], 1);
  const findings = JSON.parse(ran.stdout).map(({ code, message }) => [code, message.includes(MISSPELT)]);
  assert.deepEqual(
    findings,
    titles.map(() => ["unknown-method", true]),
  );
  return ran;
};

export const listTools = (workspace, methods) => async () => {
  const ran = await weighedToolset(workspace, ["tools", "clean", "--format", "json"]);
  const tools = JSON.parse(ran.stdout).filter(({ name }) => !name.endsWith("_Discover"));
  assert.equal(tools.filter((tool) => tool.tokens > 0 && tool.input_schema.properties).length, methods);
  return ran;
};

/** Formats a tool set that has lost its indentation. */
export function format(workspace) {
  const source = readFileSync(workspace.toolset("clean"), "utf8");
  const path = workspace.toolset("unformatted");
  return async () => {
    writeFileSync(path, source.replace(/^ +/gm, ""));
    const ran = await weighedToolset(workspace, ["fmt", path]);
    const formatted = readFileSync(path, "utf8");
    assert(formatted.startsWith('{\n  "engine_service"') && formatted.replace(/\s/g, "") === source.replace(/\s/g, ""));
    return ran;
  };
}
