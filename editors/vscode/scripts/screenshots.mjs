// Makes the pictures in docs/images from the packaged extension. It needs code-server and chromium on PATH.

import path from "node:path";
import { call, say, think } from "../test/support/model.mjs";
import { World } from "../test/support/world.mjs";
import { repository } from "./paths.mjs";

const settings = {
  "workbench.colorTheme": "Dark Modern",
  "workbench.activityBar.location": "hidden",
  "workbench.layoutControl.enabled": false,
  "window.commandCenter": false,
  "window.menuBarVisibility": "hidden",
  "window.customTitleBarVisibility": "never",
  "breadcrumbs.enabled": false,
  "editor.cursorBlinking": "solid",
  "editor.fontFamily": "DejaVu Sans Mono",
  "editor.fontSize": 13,
  "editor.hover.above": false,
  "editor.stickyScroll.enabled": false,
};

async function shoot(code, name) {
  await code.page.locator('[id="status.progress"]').waitFor({ state: "hidden" });
  await code.page.screenshot({ path: path.join(repository, "docs/images", `${name}.png`), animations: "disabled" });
}

async function widenSideBar({ page }) {
  const { x, y, width, height } = await page.locator(".part.sidebar").boundingBox();
  await page.mouse.move(x + width, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + 350, y + height / 2);
  await page.mouse.up();
}

async function toolSet(world, code) {
  const sound = world.read(".sgpt/jira.toolset");
  world.write(".sgpt/jira.toolset", sound.replace("CloseSprint", "CloseSprnt"));
  await code.expandToolSets();
  await code.page.getByRole("button", { name: "Explorer Section" }).click();
  const row = code.row(/^\s*\/\/jira/);
  await row.click();
  await row.locator(".monaco-tl-twistie.collapsible").click();
  await code.lens("Show what the model sees").waitFor();
  await code.line("tokens").first().waitFor();
  await code.editor.locator(".squiggly-error").waitFor({ state: "attached" });
  await code.clickOn("GetIssue");
  await code.press("F8");
  await code.editor.locator(".marker-widget").getByText("Did you mean").waitFor();
  await shoot(code, "tool-set");
  world.write(".sgpt/jira.toolset", sound);
  await code.press("Escape");
  await code.line("CloseSprint").getByText("tokens").waitFor();
}

async function hover(code) {
  await code.clickOn("CloseSprint");
  await code.page.mouse.move(0, 0);
  await code.press("Control+k", "Control+i");
  await code.hover.getByText("tokens").first().waitFor();
  await shoot(code, "hover");
  await code.press("Escape");
}

async function chat({ model }, code) {
  model.reply(
    think("I need the sprints and their end times first."),
    call("JiraGateway_Discover", { tools: ["JiraGateway_ListSprints", "JiraGateway_CloseSprint"] }),
  );
  model.reply(call("JiraGateway_ListSprints", { board: "PAY" }));
  model.reply(
    say("Sprint 41 ended yesterday and is still active."),
    call("JiraGateway_CloseSprint", { name: "boards/PAY/sprints/41", response_read_mask: "state" }),
  );
  await code.page.setViewportSize({ width: 1200, height: 680 });
  await code.lens("Chat").click();
  await code.page.mouse.move(0, 0);
  await code.editing(".chat.md");
  await code.type("Close the sprint that has ended.");
  await code.press("Control+Enter");
  await code.lens("Approve").waitFor();
  await code.line("I need the sprints").waitFor({ state: "detached" });
  await code.activeTab.and(code.page.locator(":not(.dirty)")).waitFor();
  await code.line("@tool").waitFor();
  await code.lens("Stop").waitFor();
  await shoot(code, "chat");
}

const world = new World();
try {
  await world.prepare();
  const code = await world.openEditor({ settings, view: { viewport: { width: 1200, height: 560 }, deviceScaleFactor: 1.5 } });
  await widenSideBar(code);
  await toolSet(world, code);
  await hover(code);
  await chat(world, code);
} finally {
  await world.stop();
}
