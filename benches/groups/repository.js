// The editor in a repository of 50,000 folders.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { startOurs } from "../clients/editor.js";
import { assertMarked, Typist } from "../clients/typist.js";
import { repositoryWorkspace } from "../fixtures/repository.js";
import { medians, peakMegabytes } from "../measure.js";
import { alone } from "../report.js";

const PLACE = "50,000 folders";
const SHARED = '@tool("//ap';

/** Listing the tool sets needs the whole scan, so it shows when that ends. */
function startProbe(workspace, path, text, mistake) {
  return async () => {
    const started = performance.now();
    const editor = await startOurs(workspace);
    const file = editor.open(path, text);
    const [diagnosed, listed] = await Promise.all([file.diagnose(), editor.rpc.request("toolset/list", {})]);
    assertMarked(diagnosed.findings, [mistake]);
    assert.equal(listed.result.length, workspace.teams.length);
    await editor.stop();
    return { served: diagnosed.arrived - started, scanned: listed.arrived - started };
  };
}

async function* starts(workspace, { toolset, role }) {
  const misspelt = readFileSync(toolset, "utf8").replace("with_max_depth", "with_max_dept");
  const [ofToolset, ofRole] = await medians(
    { rounds: 3 },
    startProbe(workspace, toolset, misspelt, "with_max_dept"),
    startProbe(workspace, role, `@tol("//api")\n${readFileSync(role, "utf8")}`, "tol"),
  );
  yield alone(`Start to a tool set's diagnostics, before the scan of ${PLACE} ends`, ofToolset.served, {
    limit: ofToolset.scanned,
  });
  yield alone(`Start to a role's diagnostics, before that scan ends`, ofRole.served, { limit: ofRole.scanned });
}

export default async function* () {
  const workspace = await repositoryWorkspace(50_000);
  const { teams } = workspace;
  const team = teams.at(-1);
  yield* starts(workspace, team);

  const file = (await startOurs(workspace)).open(team.role);
  const timed = async (work, plan, probe, limit) =>
    alone(`${work}, ${PLACE}`, (await medians(plan, probe))[0], { limit });
  const shared = { position: file.position(file.after(SHARED)) };

  const completion = async () => {
    const end = file.text.length;
    const position = file.position(file.after(team.selector.slice(0, -4)));
    const { result, ms } = await file.ask("completion", { position }, file.replace(end, end, "."));
    assert(result.items.some(({ label }) => label === team.selector));
    return ms;
  };
  yield await timed("Completion of a selector in a role", { rounds: 100 }, completion, 10);

  const typist = new Typist(file, file.after(team.selector));
  const diagnostics = async () => {
    const { findings, ms } = await file.diagnose(typist.press());
    assertMarked(findings, typist.typed ? [team.selector + typist.typed] : []);
    return ms;
  };
  yield await timed("Keystroke to diagnostics in a role's selector", { rounds: 100 }, diagnostics, 10);

  const references = async () => {
    const { result, ms } = await file.ask("references", { ...shared, context: { includeDeclaration: false } });
    assert.equal(result.length, teams.length);
    return ms;
  };
  yield await timed("References to a tool set from 1,000 roles", { rounds: 10 }, references);

  const rename = async () => {
    const { result, ms } = await file.ask("rename", { ...shared, newName: "common" });
    assert.equal(
      result.documentChanges.filter(({ edits }) => edits?.[0].newText.endsWith("common")).length,
      teams.length,
    );
    assert(result.documentChanges.at(-1).newUri.endsWith("/common.toolset"));
    return ms;
  };
  yield await timed("Renaming that tool set, which scans again", { rounds: 3, warmUp: 0 }, rename);
  yield alone(`Peak memory after these, ${PLACE}`, peakMegabytes(file.editor.pid), { unit: "MB" });
}
