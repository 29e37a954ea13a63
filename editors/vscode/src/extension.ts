// Wires the parts together. All analysis, and the chat itself, is in the server.

import * as vscode from "vscode";
import { Chats, isChat } from "./chat/chats";
import { registerCommands, runCommand } from "./commands";
import { Inventory } from "./inventory";
import { offerToAgent } from "./mcp";
import { Server } from "./server";
import { showStatus } from "./status";
import { showTree } from "./tree";

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const server = (running = new Server(context.extensionPath));
  const inventory = new Inventory(server);
  const chats = new Chats(server);
  server.middleware = {
    executeCommand: (command, [given]) => runCommand(server, chats, command, given),
    window: {
      async showDocument(params) {
        const uri = vscode.Uri.parse(params.uri);
        await (isChat(uri) ? chats.show(uri) : vscode.window.showTextDocument(uri));
        return { success: true };
      },
    },
  };
  context.subscriptions.push(
    server,
    inventory,
    chats,
    registerCommands(server),
    showTree(inventory),
    showStatus(server, inventory),
    vscode.workspace.onDidGrantWorkspaceTrust(server.restart),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("toolset.path") && server.restart()),
  );
  await server.restart();
  // Any earlier, and VS Code would be told that there are no tool sets.
  context.subscriptions.push(offerToAgent(server, inventory));
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
