// A lens or a code action brings its command's whole argument. For a key, a menu or the palette it is filled in here.

import * as vscode from "vscode";
import type { Chats } from "./chat/chats";
import { pickTools } from "./chat/picker";
import { askReason, callAtCursor } from "./chat/review";
import type { CommandArgument } from "./protocol";
import { resave } from "./resave";
import { DOCUMENTS, type Server } from "./server";
import { Row } from "./tree";

/** The commands that the server does not have. */
export function registerCommands(server: Server): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.commands.registerCommand("toolset.server.restart", server.restart),
    vscode.commands.registerCommand("toolset.server.showLogs", () => server.log.show()),
    vscode.commands.registerCommand("toolset.engine.refreshAll", () => server.execute("toolset.engine.refresh", {})),
    vscode.commands.registerCommand("toolset.chat.ask", () => askAboutSelection(server)),
  );
}

/** Runs one of the server's commands, which the language client registers. */
export async function runCommand(server: Server, chats: Chats, command: string, given: unknown): Promise<unknown> {
  const argument = argumentOf(given);
  const { uri } = argument;
  if (!uri) {
    return server.execute(command, argument);
  }
  switch (command) {
    case "toolset.file.resave":
      return resave(server, uri);
    case "toolset.chat.pickTools":
      argument.tools ??= await pickTools(server, uri);
      return argument.tools && server.execute(command, argument);
    case "toolset.call.approve":
    case "toolset.call.allow":
    case "toolset.call.reject":
      argument.call ??= await callAtCursor(server, uri);
      // Without a call there is nothing to give a reason for, and the server says so.
      if (command === "toolset.call.reject" && argument.call !== undefined) {
        argument.reason ??= await askReason();
        if (argument.reason === undefined) {
          return undefined;
        }
      }
      chats.get(uri)?.follow();
      break;
    case "toolset.chat.send":
    case "toolset.chat.retry":
      chats.get(uri)?.follow();
  }
  return server.execute(command, argument);
}

function argumentOf(given: unknown): CommandArgument {
  if (given instanceof Row) {
    return { ...given.argument };
  }
  if (given instanceof vscode.Uri) {
    return { uri: given.toString() };
  }
  return { uri: subject()?.toString(), ...(given as CommandArgument | undefined) };
}

/** The active file if it is one of the server's, and else its workspace folder. */
function subject(): vscode.Uri | undefined {
  const document = vscode.window.activeTextEditor?.document;
  if (!document || vscode.languages.match(DOCUMENTS, document)) {
    return document?.uri;
  }
  return vscode.workspace.getWorkspaceFolder(document.uri)?.uri;
}

async function askAboutSelection(server: Server): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (editor) {
    const { document, selection } = editor;
    await server.execute("toolset.chat.new", { uri: document.uri.toString(), quote: document.getText(selection) });
  }
}
