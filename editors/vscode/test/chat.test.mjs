import assert from "node:assert/strict";
import { call, gate, say, think } from "./support/model.mjs";
import { suite } from "./support/suite.mjs";
import { eventually } from "./support/workbench.mjs";

const test = suite((world) => {
  world.write("notes.py", "refund = 41\n");
  return world.openEditor({ view: { viewport: { width: 1280, height: 900 } } });
});

const discover = (...methods) => call("JiraGateway_Discover", { tools: methods.map((name) => `JiraGateway_${name}`) });
const lastRequest = ({ model }) => JSON.stringify(model.requests.at(-1).messages);
const saved = (world, pattern) => eventually(() => assert.match(world.read(world.chats()[0]), pattern));

async function startChat(code, message) {
  await code.open("onikisu/.sgpt/jira.toolset");
  await code.lens("Chat").click();
  await code.editing(".chat.md");
  await code.type(message);
  await code.press("Control+Enter");
}

test("a whole chat: a streamed reply, folds and an approval", async (code, world) => {
  const pause = gate();
  world.model.reply(think("Sprints first."), say("Let me "), pause, say("look."), discover("ListSprints", "CloseSprint"));
  world.model.reply(call("JiraGateway_ListSprints", { board: "PAY" }));
  world.model.reply(call("JiraGateway_CloseSprint", { name: "boards/PAY/sprints/41", response_read_mask: "state" }));
  world.model.reply(say("Sprint 41 is closed."));

  await startChat(code, "Close the sprint that has ended.");
  await code.line("Let me").waitFor();
  assert.doesNotMatch(await code.text(), /look/);
  pause.open();
  await code.line("Let me look.").waitFor();

  await code.lens("Approve").waitFor();
  await code.line("*Thought*").waitFor();
  await code.line("Sprints first.").waitFor({ state: "detached" });
  await code.line("#### Result").waitFor();
  await code.line('"sprints": [').waitFor({ state: "detached" });
  await saved(world, /^@tool.*## You\n\nClose the sprint that has ended\..*Sprints first.*"sprints".*waiting for review/s);

  await code.clickOn("Thought");
  await code.press("Alt+z");
  await code.line("Sprints first.").waitFor();

  await code.lens("Approve").click();
  await code.line("Sprint 41 is closed.").waitFor();
  assert.match(world.model.requests.at(-1).messages.at(-1).content, /CLOSED/);
  await saved(world, /CloseSprint · onikisu-staging · approved.*Sprint 41 is closed/s);
  await code.press("Control+Home");
  await code.line("Sprints first.").waitFor();

  await code.press("Control+Shift+v");
  const preview = code.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  await preview.getByRole("heading", { name: "Assistant" }).first().waitFor();
});

test("the keys judge the call under the cursor, and a rejection carries a reason", async (code, world) => {
  const create = (summary, index) => call("JiraGateway_CreateIssue", { board: "PAY", issue: { summary } }, index);
  world.model.reply(discover("CreateIssue"));
  world.model.reply(create("Wanted", 0), create("Needless", 1));
  world.model.reply(say("One of two."));

  await startChat(code, "File two issues.");
  await code.lens("Approve").nth(1).waitFor();
  await code.press("Control+Shift+Enter");
  await code.notifications.getByText("Several calls are waiting").waitFor();
  await code.command("Notifications: Clear All Notifications");

  await code.clickOn("Needless");
  await code.press("Control+Shift+Backspace");
  await code.input.fill("It is a duplicate");
  await code.press("Enter");
  await code.line("· rejected").waitFor();
  await code.press("Control+End", "Control+Shift+Enter");
  await code.line("One of two.").waitFor();
  await saved(world, /approved.*Wanted.*rejected.*Needless/s);
  assert.match(lastRequest(world), /It is a duplicate/);
});

test("the view follows the stream until the user scrolls away", async (code, world) => {
  const lines = (word) => say(Array.from({ length: 80 }, (_, index) => `${word} ${index}\n`).join(""));
  const pause = gate();
  world.model.reply(lines("early"), pause, lines("late"), say("The end."));
  world.model.reply(say("Thinking aloud"), gate());

  await startChat(code, "Count.");
  await code.line("early 79").waitFor();
  await code.editor.hover();
  await eventually(async () => {
    await code.page.mouse.wheel(0, -500);
    assert.match(await code.text(), /^@tool/);
  });
  pause.open();
  await saved(world, /The end\./);
  assert.match(await code.text(), /^@tool/);

  await code.type("Again.");
  await code.press("Control+Enter");
  await code.line("Thinking aloud").waitFor();
  await code.page.getByRole("button", { name: "Stop Reply" }).waitFor();
  await code.press("Control+Shift+Backspace");
  await saved(world, /## You\n\nAgain\..*Thinking aloud/s);
});

test("a selection in any file starts a chat, whose tools are picked from a list", async (code, world) => {
  world.model.reply(say("It is a number."));
  await code.open("notes.py");
  await code.press("Control+a");
  await code.command("Toolset: Ask About Selection");
  await code.editing(".chat.md");
  await code.type("What is this?");

  await code.lens("Pick tools…").click();
  await code.choices.nth(1).waitFor();
  await code.page.locator(".quick-input-header").getByRole("checkbox").click();
  await code.page.locator(".quick-input-header").getByRole("button", { name: "OK" }).click();
  await code.line('@tool("//jira")').waitFor();
  await code.line('@tool("@onikisu//jira")').waitFor();

  await code.lens("Pick tools…").click();
  await code.choice("@onikisu//jira").getByRole("checkbox", { checked: true }).click();
  await code.page.locator(".quick-input-header").getByRole("button", { name: "OK" }).click();
  await code.line('@tool("@onikisu//jira")').waitFor({ state: "detached" });

  await code.lens("Send").click();
  await saved(world, /It is a number\./);
  assert.match(lastRequest(world), /notes\.py.*refund = 41.*What is this\?/);
});

test("a selection in an unsaved file can be asked about too", async (code, world) => {
  await code.command("File: New Untitled Text File");
  await code.editing("Untitled-1");
  await code.type("loose words");
  await code.press("Control+a");
  await code.command("Toolset: Ask About Selection");
  await code.editing(".chat.md");
  assert.match(world.read(world.chats()[0]), /^## You\n\n(From `[^`]+`:\n\n)?```\nloose words\n```/);
});

test("a method is called from the view, and its chat reopened and deleted", async (code, world) => {
  await code.expandToolSets();
  await code.row("@onikisu//jira").hover();
  await code.row("@onikisu//jira").getByRole("button", { name: "Refresh Engine" }).click();
  await code.row("@onikisu//jira").locator(".monaco-tl-twistie.collapsible").click();
  await code.row("GetIssue").hover();
  await code.row("GetIssue").getByRole("button", { name: "Call Method" }).click();
  await code.editing(".chat.md");
  await code.lens("Approve").waitFor();
  await code.type("PAY-2");
  await code.press("Control+Shift+Enter");
  await saved(world, /charges the card twice/);

  const [chat] = world.chats();
  await code.closeAll();
  await code.command("Toolset: Open an Earlier Chat…");
  await code.choice("jira").click();
  await code.line("charges the card twice").waitFor();
  await code.command("Toolset: Delete Chat");
  await code.dialog.getByRole("button", { name: "Delete" }).click();
  await code.activeTab.waitFor({ state: "hidden" });
  assert.ok(!world.chats().includes(chat));
});
