import assert from "node:assert/strict";
import path from "node:path";
import { suite } from "./support/suite.mjs";
import { eventually } from "./support/workbench.mjs";

const test = suite((world) => {
  const jira = world.read(".sgpt/jira.toolset");
  world.write(".sgpt/typo.toolset", jira.replace("CloseSprint", "CloseSprnt"));
  world.write(".sgpt/marked.toolset", `\ufeff${jira}`);
  world.write(".sgpt/old.toolset", jira);
  world.write(".sgpt/keeper.role.md", '@tool("//:old")\n');
  world.write(".sgpt/blank.role.md", "");
  world.write(".sgpt/windows.role.md", '@tool("//jira")\r\n\r\nHello.\r\n');
  return world.openEditor();
});

test("the view lists tool sets undialled, and methods once one is opened", async (code) => {
  await code.expandToolSets();
  await code.row("@onikisu//jira").getByText("not dialled").waitFor();
  await code.row("@onikisu//jira").click();
  await code.row("@onikisu//jira").getByText("connected").waitFor();
  await code.status.getByText("1 connected").waitFor();
  await code.row("@onikisu//jira").locator(".monaco-tl-twistie").click();
  await code.row("GetIssue").getByText(/unasked.*tokens/).waitFor();
  await code.row("@onikisu//jira").locator(".monaco-tl-twistie").click();
});

test("a misspelt method is marked, explained and fixed", async (code) => {
  await code.open("typo.toolset");
  await code.errors.waitFor({ state: "attached" });
  await code.press("F8");
  await code.editor.locator(".marker-widget").getByText("Did you mean `CloseSprint`?").waitFor();
  await code.press("Escape");
  await code.quickFix("CloseSprint");
  await code.line('"CloseSprint"').waitFor();
  await code.errors.waitFor({ state: "detached" });
});

test("hints, lenses, hover and definition need no set-up", async (code) => {
  await code.open("onikisu/.sgpt/jira.toolset");
  await code.line("GetIssue").getByText(/unasked.*tokens/).waitFor();
  await code.line("CloseSprint").getByText(/review.*tokens/).waitFor();
  await code.lens("Show what the model sees").click();
  await code.editing("jira.tools.md");
  await code.line("JiraGateway_Discover").first().waitFor();

  await code.open("onikisu/.sgpt/jira.toolset");
  await code.clickOn("CloseSprint");
  await code.press("Control+k", "Control+i");
  await code.hover.getByText("Waits for review").waitFor();
  await code.press("Escape", "F12");
  await code.editing(".proto");
  await code.line("rpc CloseSprint").waitFor();
});

test("completing a selector does not double its prefix", async (code) => {
  await code.open("blank.role.md");
  await code.type('@tool("@onikisu//:');
  await code.suggestions.filter({ hasText: "@onikisu//:jira" }).click();
  await eventually(async () => assert.match(await code.text(), /^@tool\("@onikisu\/\/:jira"\)\s*$/));
  await code.language("Markdown").waitFor();
  await eventually(async () => assert.notEqual(await code.colourOf("@tool"), await code.colourOf("@onikisu")));
});

test("rename moves the file, and the selector follows", async (code, world) => {
  await code.open("keeper.role.md");
  await code.clickOn("old");
  await code.press("F2");
  await code.page.locator(".rename-box input").fill("board");
  await code.press("Enter");
  await code.line('@tool("//:board")').waitFor();
  await eventually(() => assert.equal(world.read(".sgpt/board.toolset"), world.read(".sgpt/jira.toolset")));
  assert.deepEqual(world.find(".sgpt", "old.toolset"), []);
});

test("the configuration is Jsonnet, not bad JSON", async (code, world) => {
  await code.open(path.join(world.folder, ".sgpt.json"));
  await code.language("SGPT Configuration").waitFor();
  await code.clickOn("imports");
  await code.press("Home");
  await code.type("nope: 1, ");
  await code.press("Control+Shift+m");
  await code.page.locator(".markers-panel .marker-message").filter({ hasText: "no key `nope`" }).waitFor();
  const sources = await code.page.locator(".markers-panel .marker-source").allTextContents();
  assert.deepEqual(new Set(sources), new Set(["toolset"]));
  await code.press("Control+j");
});

test("the snippet and completion fill a new tool set", async (code, world) => {
  world.write(".sgpt/fresh.toolset", "");
  await code.row("//fresh").click();
  await code.editor.click();
  await code.editing("fresh.toolset");
  await code.command("Snippets: Fill File with Snippet");
  await code.choice("A tool set with one service").click();
  await code.line("engine_service").waitFor();
  for (const name of ["onikisu-staging", "gateway.integration.jira.v1.JiraGateway", "GetIssue"]) {
    await eventually(async () => {
      await code.command("Trigger Suggest");
      await code.suggestions.filter({ hasText: name }).click({ timeout: 3000 });
    });
    await code.line(name).waitFor();
    await code.press("Tab");
  }
  await code.line("GetIssue").getByText(/tokens/).waitFor();
  await code.errors.first().waitFor({ state: "detached" });
});

for (const [file, fix] of [
  ["windows.role.md", "Convert the line ends to LF"],
  ["marked.toolset", "Remove the BOM"],
]) {
  test(`"${fix}" lasts beyond the next save`, async (code, world) => {
    const clean = world.read(`.sgpt/${file}`).replace(/[\r\ufeff]/g, "");
    await code.open(file);
    await code.errors.first().waitFor({ state: "attached" });
    await code.quickFix(fix);
    await eventually(() => assert.equal(world.read(`.sgpt/${file}`), clean));
    await code.page.locator('[id="status.editor.encoding"]').getByText("UTF-8", { exact: true }).waitFor();
    await code.errors.first().waitFor({ state: "detached" });
    await code.press("Control+End", "Enter", "Control+s");
    await eventually(() => assert.equal(world.read(`.sgpt/${file}`), `${clean}\n`));
  });
}
