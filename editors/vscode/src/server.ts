// Runs `toolset lsp`, and is the one door to it.

import * as vscode from "vscode";
import {
  ExecuteCommandRequest,
  LanguageClient,
  type Middleware,
  type RequestType,
  RevealOutputChannelOn,
  ShowMessageRequest,
  State,
} from "vscode-languageclient/node";
import { findBinary } from "./binary";
import { ask, messageOf, showError } from "./messages";
import { changedNotification, type ChatChange, chatChangedNotification, type CommandArgument } from "./protocol";
import { serial } from "./serial";

const WORKSPACE_FILES = "*.toolset,*.role.md,.sgpt.json,.sgpt.json.local,toolset.toml";
export const DOCUMENTS = [{ scheme: "file", pattern: `**/{${WORKSPACE_FILES},*.chat.md}` }];

export class Server {
  readonly log = vscode.window.createOutputChannel("Toolset", { log: true });
  private readonly watcher = vscode.workspace.createFileSystemWatcher(`**/{${WORKSPACE_FILES}}`);
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly chatChanged = new vscode.EventEmitter<ChatChange>();
  private client?: LanguageClient;

  /** The server started or stopped, or an engine or the list of tool sets may have changed. */
  readonly onDidChange = this.changed.event;
  /** A chat's text has caught up with its record, or the chat was deleted. */
  readonly onDidChangeChat = this.chatChanged.event;
  binary?: string;
  middleware: Middleware = {};

  constructor(private readonly extensionPath: string) {}

  get state(): State {
    return this.client?.state ?? State.Stopped;
  }

  readonly restart = serial(async () => {
    await this.stop();
    try {
      await this.start();
    } catch (error) {
      void this.reportFailure(error);
    }
    this.changed.fire();
  });

  /** Gives nothing if the server is not running, or fails to answer. */
  async request<R>(type: RequestType<{ uri: string }, R, void>, uri: string): Promise<R | undefined> {
    try {
      return this.client?.isRunning() ? await this.client.sendRequest(type, { uri }) : undefined;
    } catch (error) {
      this.log.warn(`${type.method} failed:`, error);
      return undefined;
    }
  }

  /** Runs one of the server's commands, and shows the user why it was refused. */
  async execute(command: string, argument: CommandArgument): Promise<unknown> {
    try {
      return await this.client?.sendRequest(ExecuteCommandRequest.type, { command, arguments: [argument] });
    } catch (error) {
      void showError(error);
      return undefined;
    }
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = this.binary = undefined;
    await client?.dispose().catch((error: unknown) => this.log.warn("The server did not stop cleanly:", error));
  }

  dispose(): void {
    vscode.Disposable.from(this.log, this.watcher, this.changed, this.chatChanged).dispose();
  }

  private async start(): Promise<void> {
    const command = (this.binary = findBinary(this.extensionPath));
    const args = vscode.workspace.isTrusted ? ["lsp"] : ["lsp", "--offline"];
    this.log.info(`Starting ${command} ${args.join(" ")}`);
    const options = {
      documentSelector: DOCUMENTS,
      initializationOptions: { extensions: true },
      synchronize: { fileEvents: this.watcher },
      outputChannel: this.log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      middleware: this.middleware,
    };
    const client = (this.client = new LanguageClient("toolset", "Toolset", { command, args }, options));
    client.onRequest(ShowMessageRequest.type, ask);
    client.onNotification(changedNotification, () => this.changed.fire());
    client.onNotification(chatChangedNotification, (change) => this.chatChanged.fire(change));
    client.onDidChangeState(() => this.changed.fire());
    await client.start();
  }

  private async reportFailure(error: unknown): Promise<void> {
    this.log.error(messageOf(error));
    const choice = await showError(error, "Open Setting", "Show Logs");
    if (choice === "Open Setting") {
      await vscode.commands.executeCommand("workbench.action.openSettings", "toolset.path");
    } else if (choice) {
      this.log.show();
    }
  }
}
