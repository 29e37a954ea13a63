// What a verdict needs from the user: which call, and why not.

import * as vscode from "vscode";
import { chatRequest } from "../protocol";
import type { Server } from "../server";

/** The waiting call under the cursor, or else the only one. */
export async function callAtCursor(server: Server, uri: string): Promise<number | undefined> {
  const line = vscode.window.activeTextEditor?.selection.active.line ?? -1;
  const waiting = (await server.request(chatRequest, uri))?.waiting ?? [];
  const meant = waiting.find(({ range }) => waiting.length === 1 || (range.start.line <= line && line <= range.end.line));
  return meant?.call;
}

/** Gives nothing if the user backs out, which leaves the call waiting. */
export function askReason(): Thenable<string | undefined> {
  return vscode.window.showInputBox({
    title: "Reject the call",
    placeHolder: "A reason for the model (optional)",
    ignoreFocusOut: true,
  });
}
