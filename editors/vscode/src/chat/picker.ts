// The picker for a chat's tool sets.

import * as vscode from "vscode";
import { withoutIcons } from "../messages";
import { listRequest, type ToolSet } from "../protocol";
import type { Server } from "../server";

/** The selectors that the chat's header should name, or nothing if the user backs out. */
export async function pickTools(server: Server, uri: string): Promise<string[] | undefined> {
  const toolSets = (await server.request(listRequest, uri)) ?? [];
  if (toolSets.length === 0) {
    void vscode.window.showInformationMessage("This workspace has no tool sets. `toolset init NAME URL` writes one.");
    return undefined;
  }
  const items = toolSets.map((toolSet) => ({
    label: withoutIcons(toolSet.selector),
    description: withoutIcons(describe(toolSet)),
    picked: toolSet.isPicked,
    selector: toolSet.selector,
  }));
  const options = { canPickMany: true, matchOnDescription: true, placeHolder: "Tool sets for this chat" } as const;
  return (await vscode.window.showQuickPick(items, options))?.map(({ selector }) => selector);
}

function describe({ engine, isBroken, isEnabled, isPicked }: ToolSet): string {
  const facts = [
    isBroken && "has errors",
    isEnabled && !isPicked && "already on through a role or the configuration",
    engine && `${engine.name}: ${engine.detail}`,
  ];
  return facts.filter(Boolean).join(" · ");
}
