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

  /** Shows the end, and then the lenses above a waiting call, which matter more. */
  reveal(editor: vscode.TextEditor, waiting?: vscode.Range): void {
    if (this.isFollowing) {
      show(editor, endOf(editor.document));
      if (waiting) {
        show(editor, new vscode.Position(Math.max(waiting.start.line - 1, 0), 0));
      }
    }
  }

  /** The same, coming from the top, so that a chat that has shrunk leaves no empty screen below it. */
  fill(editor: vscode.TextEditor, waiting?: vscode.Range): void {
    if (this.isFollowing) {
      show(editor, new vscode.Position(0, 0));
      this.reveal(editor, waiting);
    }
  }
}

function show(editor: vscode.TextEditor, position: vscode.Position): void {
  editor.revealRange(new vscode.Range(position, position));
}

export function endOf(document: vscode.TextDocument): vscode.Position {
  return document.lineAt(document.lineCount - 1).range.end;
}
