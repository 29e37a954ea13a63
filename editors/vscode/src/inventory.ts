// The tool sets of each workspace folder, kept current. Listing them dials nothing.

import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import { listRequest, type ToolSet } from "./protocol";
import { serial } from "./serial";
import type { Server } from "./server";

export interface Listing {
  folder: vscode.WorkspaceFolder;
  toolSets: ToolSet[];
}

export class Inventory {
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly subscription: vscode.Disposable;

  readonly onDidChange = this.changed.event;
  /** Only the folders that have tool sets. */
  listings: Listing[] = [];

  constructor(private readonly server: Server) {
    this.subscription = server.onDidChange(this.refresh);
  }

  readonly refresh = serial(async () => {
    const list = async (folder: vscode.WorkspaceFolder): Promise<Listing> => ({
      folder,
      toolSets: (await this.server.request(listRequest, folder.uri.toString())) ?? [],
    });
    const all = await Promise.all((vscode.workspace.workspaceFolders ?? []).map(list));
    const listings = all.filter(({ toolSets }) => toolSets.length > 0);
    if (!isDeepStrictEqual(listings, this.listings)) {
      this.listings = listings;
      this.changed.fire();
    }
  });

  dispose(): void {
    vscode.Disposable.from(this.subscription, this.changed).dispose();
  }
}
