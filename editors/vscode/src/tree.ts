// The Tool Sets view.

import * as vscode from "vscode";
import type { Inventory, Listing } from "./inventory";
import { type CommandArgument, isFailing, type Method, type ToolSet } from "./protocol";

const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;

export class Row extends vscode.TreeItem {
  constructor(
    label: string,
    /** What the row's buttons pass to their commands. */
    readonly argument: CommandArgument,
    readonly children: Row[],
    item: Partial<vscode.TreeItem>,
  ) {
    super(label, children.length > 0 ? Collapsed : None);
    Object.assign(this, item);
  }
}

export function showTree(inventory: Inventory): vscode.Disposable {
  const roots = (): Row[] => {
    const folders = inventory.listings.map(folderRow);
    return folders.length > 1 ? folders : folders.flatMap((folder) => folder.children);
  };
  return vscode.Disposable.from(
    vscode.window.registerTreeDataProvider<Row>("toolset.toolSets", {
      onDidChangeTreeData: inventory.onDidChange,
      getTreeItem: (row) => row,
      getChildren: (row) => row?.children ?? roots(),
    }),
    inventory.onDidChange(() =>
      vscode.commands.executeCommand("setContext", "toolset.hasToolSets", inventory.listings.length > 0),
    ),
  );
}

function folderRow({ folder, toolSets }: Listing): Row {
  return new Row(folder.name, { uri: folder.uri.toString() }, toolSets.map(toolSetRow), {
    collapsibleState: Expanded,
    iconPath: new vscode.ThemeIcon("root-folder"),
  });
}

function toolSetRow(toolSet: ToolSet): Row {
  const { selector, uri, engine, isBroken, methods } = toolSet;
  const state = engine ? `${engine.detail} · ${engine.name}` : "no known engine";
  const description = isBroken && engine ? `has errors · ${state}` : state;
  const rows = methods.map((method) => methodRow(uri, method));
  return new Row(selector, { uri }, rows, {
    contextValue: "toolSet",
    description,
    tooltip: [selector, description, engine?.address].filter(Boolean).join("\n"),
    iconPath: icon(toolSet),
    command: { command: "vscode.open", title: "Open", arguments: [vscode.Uri.parse(uri)] },
  });
}

function methodRow(uri: string, { service, name, detail }: Method): Row {
  const method = `${service}/${name}`;
  return new Row(name, { uri, method }, [], {
    contextValue: "method",
    description: detail,
    tooltip: `${method}\n${detail}`,
    iconPath: new vscode.ThemeIcon("symbol-method"),
  });
}

function icon({ engine, isBroken }: ToolSet): vscode.ThemeIcon {
  if (isBroken || !engine) {
    return new vscode.ThemeIcon("error", new vscode.ThemeColor("problemsErrorIcon.foreground"));
  }
  if (isFailing(engine)) {
    return new vscode.ThemeIcon("warning", new vscode.ThemeColor("problemsWarningIcon.foreground"));
  }
  if (engine.state === "ready") {
    return new vscode.ThemeIcon("circle-filled", new vscode.ThemeColor("testing.iconPassed"));
  }
  return new vscode.ThemeIcon(engine.state === "dialling" ? "loading~spin" : "circle-outline");
}
