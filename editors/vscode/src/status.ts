// The status item: whether the server runs, and how its engines are.

import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import { State } from "vscode-languageclient/node";
import type { Inventory } from "./inventory";
import { withoutIcons } from "./messages";
import { isFailing } from "./protocol";
import { DOCUMENTS, type Server } from "./server";

interface Status {
  text: string;
  tooltip: string;
  command: string | vscode.Command;
  severity?: "error" | "warning";
}

export function showStatus(server: Server, inventory: Inventory): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  item.name = "Toolset";
  let isShown = false;
  const update = (): void => {
    const { text, tooltip, command, severity } = status(server, inventory);
    // Setting a command anew voids the old one, and with it a click that is under way.
    if (!isDeepStrictEqual(item.command, command)) {
      item.command = command;
    }
    item.text = text;
    item.tooltip = tooltip;
    item.backgroundColor = severity && new vscode.ThemeColor(`statusBarItem.${severity}Background`);
    const document = vscode.window.activeTextEditor?.document;
    const isInUse = inventory.listings.length > 0 || (!!document && vscode.languages.match(DOCUMENTS, document) > 0);
    // A server that has stopped lists nothing, and that is when the item is needed.
    isShown = isInUse || (isShown && server.state !== State.Running);
    if (isShown) {
      item.show();
    } else {
      item.hide();
    }
  };
  return vscode.Disposable.from(
    item,
    server.onDidChange(update),
    inventory.onDidChange(update),
    vscode.window.onDidChangeActiveTextEditor(update),
  );
}

function status(server: Server, { listings }: Inventory): Status {
  if (server.state === State.Starting) {
    return { text: "$(loading~spin) Toolset", tooltip: "The server is starting.", command: "toolset.server.showLogs" };
  }
  if (server.state !== State.Running) {
    const tooltip = "The server is not running. Click to start it.";
    return { text: "$(error) Toolset: stopped", tooltip, command: "toolset.server.restart", severity: "error" };
  }
  if (!vscode.workspace.isTrusted) {
    const tooltip = "In Restricted Mode no engine is dialled and no model is asked.";
    return { text: "$(shield) Toolset: offline", tooltip, command: "workbench.trust.manage" };
  }
  const engines = listings.flatMap(({ folder, toolSets }) =>
    toolSets.flatMap(({ engine }) => (engine ? { ...engine, folder } : [])),
  );
  const lines = new Set(engines.map(({ name, address, detail }) => `${name} (${address}): ${detail}`));
  const tooltip = [...lines].join("\n") || "No tool set names a known engine.";
  const command = listings.length > 0 ? "toolset.toolSets.focus" : "toolset.server.showLogs";
  const failing = engines.find(isFailing);
  if (failing) {
    const text = `$(warning) ${withoutIcons(failing.name)}: ${failing.detail}`;
    const trust = { title: "Trust", command: "toolset.trust", arguments: [{ uri: failing.folder.uri.toString() }] };
    return { text, tooltip, command: failing.state === "untrusted" ? trust : command, severity: "warning" };
  }
  const connected = new Set(engines.filter(({ state }) => state === "ready").map(({ name }) => name)).size;
  return { text: connected ? `$(tools) Toolset: ${String(connected)} connected` : "$(tools) Toolset", tooltip, command };
}
