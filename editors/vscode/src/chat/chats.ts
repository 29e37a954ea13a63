// The open chats, and the context that their keys and menus depend on.

import * as vscode from "vscode";
import { State } from "vscode-languageclient/node";
import type { Server } from "../server";
import { Chat } from "./chat";

export function isChat(uri: vscode.Uri): boolean {
  return uri.scheme === "file" && uri.path.endsWith(".chat.md");
}

export class Chats {
  private readonly open = new Map<vscode.TextDocument, Chat>();
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.subscriptions = vscode.Disposable.from(
      server.onDidChangeChat(({ uri, deleted }) =>
        deleted ? this.get(uri)?.closeTabs() : Promise.all([this.get(uri)?.settle(), this.updateActive()]),
      ),
      server.onDidChange(() => this.updateActive()),
      vscode.window.onDidChangeActiveTextEditor(() => this.updateActive()),
      vscode.workspace.onDidCloseTextDocument((document) => {
        this.open.get(document)?.dispose();
        this.open.delete(document);
      }),
    );
  }

  get(uri: string): Chat | undefined {
    // The server and VS Code escape URIs differently.
    const wanted = vscode.Uri.parse(uri).toString();
    return this.of(vscode.workspace.textDocuments.find((document) => document.uri.toString() === wanted));
  }

  /** Opens a chat with the cursor in place from the first keystroke. */
  async show(uri: vscode.Uri): Promise<void> {
    const document = await vscode.workspace.openTextDocument(uri);
    const chat = this.of(document);
    await chat?.update();
    await vscode.window.showTextDocument(document, { preview: false, selection: chat?.entry });
    chat?.fill();
  }

  dispose(): void {
    vscode.Disposable.from(this.subscriptions, ...this.open.values()).dispose();
  }

  private of(document?: vscode.TextDocument): Chat | undefined {
    if (document && isChat(document.uri) && !this.open.has(document)) {
      this.open.set(document, new Chat(this.server, document));
    }
    return document && this.open.get(document);
  }

  private async updateActive(): Promise<void> {
    const active = (): Chat | undefined => this.of(vscode.window.activeTextEditor?.document);
    await active()?.update();
    const chat = active();
    const context = {
      isRunning: this.server.state === State.Running,
      isBusy: Boolean(chat?.state?.busy),
      hasWaitingCall: Boolean(chat?.state?.waiting.length),
    };
    for (const [key, value] of Object.entries(context)) {
      void vscode.commands.executeCommand("setContext", `toolset.${key}`, value);
    }
  }
}
