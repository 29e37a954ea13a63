// Each feature of the editor on the 100 kB tool set, straight after a keystroke.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { TextDocument } from "vscode-languageserver-textdocument";
import { openLive } from "../clients/editor.js";
import { largeWorkspace, MISSPELT } from "../fixtures/toolsets.js";
import { medians } from "../measure.js";
import { alone } from "../report.js";
import { METHODS } from "../servers/api.js";

const SERVICES = 100;
const SCREEN_LINES = 60;

const isCost = ({ label }) => /\d tokens/.test(label);

/** Each is a label, a request, its parameters, and a test of the answer. */
function features(file) {
  const formatted = file.text;
  const at = (needle, share) => ({ position: file.position(file.after(needle, share)) });
  const method = at('"GetIs', 0.5);
  const { line } = method.position;
  const screen = { start: { line, character: 0 }, end: { line: line + SCREEN_LINES, character: 0 } };
  const mistake = at(MISSPELT).position;
  const lineAt = ({ uri, range }) => readFileSync(fileURLToPath(uri), "utf8").split("\n")[range.start.line];
  const descendants = (symbols = []) => symbols.flatMap((symbol) => [symbol, ...descendants(symbol.children)]);
  return [
    ["Hover on a method", "hover", method, ({ contents }) => /rpc GetIssue[^]*\d tokens/.test(contents.value)],
    ["Completion of a method", "completion", method, ({ items }) => items.some(({ label }) => label === "GetIssue")],
    [
      "Completion of a service",
      "completion",
      at('"bench.', 0.5),
      ({ items }) => items.some(({ label }) => /Service\d/.test(label)),
    ],
    [
      "Inlay hints for a screenful",
      "inlayHint",
      { range: screen },
      (hints) => hints.filter(isCost).length >= METHODS.length,
    ],
    [
      "Inlay hints for the whole file",
      "inlayHint",
      { range: file.range(0, file.text.length) },
      (hints) => hints.filter(isCost).length >= SERVICES * METHODS.length,
    ],
    ["Lenses", "codeLens", {}, (lenses) => lenses.some(({ command }) => command.title.includes("connected"))],
    [
      "Code actions on a mistake",
      "codeAction",
      { range: { start: mistake, end: mistake }, context: { diagnostics: [] } },
      (actions) => actions.some(({ kind }) => kind === "quickfix"),
    ],
    ["Definition of a method", "definition", method, (location) => lineAt(location).includes("rpc GetIssue")],
    [
      "References to the engine",
      "references",
      { ...at('"engine_service": "e'), context: { includeDeclaration: true } },
      (locations) => locations.filter(({ uri }) => uri.endsWith(".toolset")).length === 2,
    ],
    ["Document symbols", "documentSymbol", {}, (symbols) => descendants(symbols).length >= SERVICES * METHODS.length],
    ["Folding ranges", "foldingRange", {}, (ranges) => ranges.length >= SERVICES * 2],
    [
      "Formatting",
      "formatting",
      { options: { tabSize: 2, insertSpaces: true } },
      (edits) => {
        const text = TextDocument.applyEdits(file.document, edits);
        return !text.includes(" \n") && text.replace(/\s/g, "") === formatted.replace(/\s/g, "");
      },
    ],
  ];
}

export default async function* () {
  const workspace = await largeWorkspace(SERVICES);
  const file = await openLive(workspace, workspace.toolset("flawed"));
  // A space at the end of a line moves none of the positions above, and gives the formatter something to do.
  const lineEnd = file.after('"with_max_depth": 8', 0.25);
  for (const [work, feature, params, isRight] of features(file)) {
    const probe = async () => {
      const { result, ms } = await file.ask(feature, params, file.replace(lineEnd, lineEnd, " "));
      if (!isRight(result)) assert.fail(`${work}: ${JSON.stringify(result).slice(0, 1000)}`);
      return ms;
    };
    const [ms] = await medians({ rounds: 30 }, probe);
    yield alone(`${work}, 100 kB tool set`, ms, { limit: 10 });
  }
}
