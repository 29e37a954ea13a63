// Keeps the end of a growing chat in view, unless the user has scrolled away from it.

import * as vscode from "vscode";

export class Follower {
  isFollowing = true;
  private top = new vscode.Position(0, 0);

  /** Growth can push the end out of view too, but only the user moves the view up. */
  scrolled({ document, visibleRanges }: vscode.TextEditor): void {
    const [first, last] = [visibleRanges[0], visibleRanges.at(-1)];
    if (first && last) {
      const showsEnd = last.end.line >= document.lineCount - 1;
      this.isFollowing = showsEnd || (this.isFollowing && !first.start.isBefore(this.top));
      this.top = first.start;
    }
  }

  /** Shows the end, and then `line` if that is more important. */
  reveal(editor: vscode.TextEditor, line?: number): void {
    if (this.isFollowing) {
      const end = endOf(editor.document);
      editor.revealRange(new vscode.Range(end, end));
      if (line !== undefined) {
        editor.revealRange(new vscode.Range(line, 0, line, 0));
      }
    }
  }
}

export function endOf(document: vscode.TextDocument): vscode.Position {
  return document.lineAt(document.lineCount - 1).range.end;
}
