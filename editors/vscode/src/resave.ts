// The fix for a file that is not plain UTF-8 with LF.

import * as vscode from "vscode";
import type { Server } from "./server";

/** The buffer changes too, or its next save would bring the fault back. */
export async function resave(server: Server, uri: string): Promise<void> {
  const file = vscode.Uri.parse(uri);
  const document = await vscode.workspace.openTextDocument(file);
  const edit = new vscode.WorkspaceEdit();
  edit.set(file, [vscode.TextEdit.setEndOfLine(vscode.EndOfLine.LF)]);
  await vscode.workspace.applyEdit(edit);
  await document.save();
  // An extension cannot save in another encoding, only open a file again in one.
  if (document.encoding !== "utf8" && !document.isDirty) {
    await server.execute("toolset.file.resave", { uri });
    await vscode.workspace.openTextDocument(file, { encoding: "utf8" });
  }
}
