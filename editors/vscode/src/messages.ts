// Puts the server's words before the user, as plain text.

import * as vscode from "vscode";
import type { MessageActionItem, ShowMessageRequestParams } from "vscode-languageclient/node";

/** For labels, in which VS Code would turn `$(name)` into an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "\\$(");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function showError(error: unknown, ...actions: string[]): Thenable<string | undefined> {
  // A notification would turn `[text](command:…)` into a link.
  return vscode.window.showErrorMessage(messageOf(error).replaceAll("](", "] ("), ...actions);
}

/** A notification would cut the question short, so a confirmation is a dialog and any other choice is a list. */
export async function ask({ message, actions = [] }: ShowMessageRequestParams): Promise<MessageActionItem | null> {
  const isCancel = ({ title }: MessageActionItem): boolean => title === "Cancel";
  if (actions.some(isCancel)) {
    const [question = "", ...details] = message.split("\n");
    const buttons = actions.map((action) => ({ title: action.title, isCloseAffordance: isCancel(action), action }));
    const options = { modal: true, detail: details.join("\n") };
    return (await vscode.window.showWarningMessage(question, options, ...buttons))?.action ?? null;
  }
  const items = actions.map((action) => ({ label: withoutIcons(action.title), action }));
  return (await vscode.window.showQuickPick(items, { placeHolder: message }))?.action ?? null;
}
