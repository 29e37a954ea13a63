// Offers each tool set to VS Code's own agent, as an MCP server.

import * as vscode from "vscode";
import type { Inventory } from "./inventory";
import type { Server } from "./server";

export function offerToAgent(server: Server, inventory: Inventory): vscode.Disposable {
  return vscode.lm.registerMcpServerDefinitionProvider("toolset", {
    onDidChangeMcpServerDefinitions: inventory.onDidChange,
    async provideMcpServerDefinitions() {
      await inventory.refresh();
      return server.binary && vscode.workspace.isTrusted ? definitions(server.binary, inventory) : [];
    },
  });
}

function definitions(binary: string, { listings }: Inventory): vscode.McpStdioServerDefinition[] {
  return listings.flatMap(({ folder, toolSets }) =>
    toolSets
      .filter(({ isBroken }) => !isBroken)
      .map(({ selector }) => {
        const label = listings.length > 1 ? `${selector} (${folder.name})` : selector;
        const definition = new vscode.McpStdioServerDefinition(label, binary, ["mcp", "--tool", selector]);
        definition.cwd = folder.uri;
        return definition;
      }),
  );
}
