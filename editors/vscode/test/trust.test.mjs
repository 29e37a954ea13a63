// These run in order, from Restricted Mode to a trusted repository.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { suite } from "./support/suite.mjs";
import { eventually } from "./support/workbench.mjs";
import { EDITOR_DATA } from "./support/world.mjs";

const settings = { "chat.disableAIFeatures": false, "chat.mcp.autostart": "never" };
const machineSettings = `${EDITOR_DATA}/Machine/settings.json`;
const starts = (world) => world.read(world.find(`${EDITOR_DATA}/logs`, "Toolset.log")[0]).match(/Starting .*/g);

const test = suite((world) => {
  world.write(".vscode/settings.json", JSON.stringify({ "toolset.path": path.join(world.folder, "planted") }));
  world.write("planted", "#!/bin/sh\n");
  fs.chmodSync(path.join(world.folder, "planted"), 0o755);
  world.write(machineSettings, "{}");
  return world.openEditor({ settings, restricted: true });
});

test("Restricted Mode checks files, and dials nothing", async (code, world) => {
  await code.status.getByText("offline").waitFor();
  await code.open("onikisu/.sgpt/jira.toolset");
  await code.lens("onikisu-staging: offline").waitFor();
  await code.lens("Chat").click();
  await code.editing(".chat.md");
  await code.type("Hello");
  await code.press("Control+Enter");
  await code.page.getByText(/offline\./).first().waitFor();
  assert.deepEqual(world.model.requests, []);
  await eventually(() => assert.match(starts(world).join(), /^Starting \S+ lsp --offline$/));
  await code.command("MCP: List Servers");
  await code.choice("Add Server").waitFor();
  assert.equal(await code.choices.filter({ hasText: "jira" }).count(), 0);
});

test("trusting the folder brings the server online, but does not let it choose the binary", async (code, world) => {
  await code.status.click();
  await code.page.getByRole("button", { name: "Trust", exact: true }).click();
  await code.status.getByText("offline").waitFor({ state: "detached" });
  await code.closeAll();
  await code.open("onikisu/.sgpt/jira.toolset");
  await code.status.getByText("1 connected").waitFor();
  await eventually(() => assert.match(starts(world).at(-1), /extensions\/toolset\S+\/dist\/toolset lsp$/));
});

test("VS Code's agent is offered each tool set, and gets its tools", async (code) => {
  await code.command("MCP: List Servers");
  await code.choice("@onikisu//jira").click();
  await code.choice("Start Server").click();
  await code.output.filter({ hasText: /Discovered\s1\stools/ }).waitFor();
  // Left open, the panel would take the focus when this server goes away.
  await code.press("Control+j");
  await code.page.locator(".part.panel").waitFor({ state: "hidden" });
});

test("a changed repository asks for trust in a dialog that shows the whole question", async (code, world) => {
  world.write(".sgpt.json", world.read(".sgpt.json").replace("x-api-key", "x-other-key"));
  await code.open("onikisu/.sgpt/jira.toolset");
  await code.status.getByText("not trusted").click();
  await code.dialog.getByText("Trust this repository?").waitFor();
  await code.dialog.getByText(/connect to http:\/\/127\.0\.0\.1:\d+ as "onikisu-staging".*x-other-key/).waitFor();
  assert.equal(await code.dialog.getByRole("button", { name: "Cancel" }).count(), 1);
  await code.dialog.getByRole("button", { name: "Trust" }).click();
  await code.status.getByText("1 connected").waitFor();
});

test("a missing binary is explained, and the server comes back", async (code, world) => {
  await code.open("planner.role.md");
  world.write(machineSettings, JSON.stringify({ "toolset.path": "./planted" }));
  await code.notifications.getByText('toolset.path is "./planted"').waitFor();
  await code.status.getByText("stopped").waitFor();
  await code.notifications.getByRole("button", { name: "Show Logs" }).waitFor();

  world.write(machineSettings, "{}");
  await code.status.getByText("stopped").waitFor({ state: "detached" });
  await code.lens("Chat").waitFor();

  fs.rmSync(world.find("../extensions", "dist/toolset")[0]);
  await code.command("Toolset: Restart Server");
  await code.notifications.getByText("neither in this extension nor on PATH").waitFor();
  await code.command("Toolset: Show Logs");
  await code.output.filter({ hasText: "neither" }).first().waitFor();
  await code.closeAll();
  await code.status.getByText("stopped").waitFor();
});
