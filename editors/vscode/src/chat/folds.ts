// Closes a chat's thoughts and big results, each of them once, so that one the user has opened stays open.

import * as vscode from "vscode";
import type { FoldingRange } from "vscode-languageclient/node";

export class Folds {
  private readonly closed = new Set<string>();

  /** VS Code folds only in the active editor, so `editor` must be that one. Tells whether any fold closed. */
  async closeNew(editor: vscode.TextEditor, ranges: FoldingRange[]): Promise<boolean> {
    const due = [...identify(editor.document, ranges)].filter(([, key]) => !this.closed.has(key));
    if (due.length === 0) {
      return false;
    }
    const { version } = editor.document;
    const selectionLines = due.map(([line]) => line);
    await vscode.commands.executeCommand("editor.fold", { selectionLines, levels: 1, direction: "down" });
    // VS Code drops the command without a word if its ranges go stale meanwhile. Those folds stay due.
    for (const [line, key] of due) {
      const isOpen = editor.visibleRanges.some((range) => range.contains(new vscode.Position(line + 1, 0)));
      if (!isOpen && editor.document.version === version) {
        this.closed.add(key);
      }
    }
    return due.some(([, key]) => this.closed.has(key));
  }
}

/** A key for each first line. Lines move, so a fold is known by its heading and by how many like it came before. */
function identify(document: vscode.TextDocument, ranges: FoldingRange[]): Map<number, string> {
  const counts = new Map<string, number>();
  return new Map(
    ranges.map(({ startLine }) => {
      const heading = document.lineAt(startLine).text;
      const count = (counts.get(heading) ?? 0) + 1;
      counts.set(heading, count);
      return [startLine, `${String(count)} ${heading}`];
    }),
  );
}
