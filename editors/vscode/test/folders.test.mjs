import { suite } from "./support/suite.mjs";

const test = suite((world) => {
  world.write("../other/.sgpt.json", "{}");
  world.write("../other/.sgpt/elsewhere.toolset", world.read(".sgpt/jira.toolset"));
  world.write("../both.code-workspace", JSON.stringify({ folders: [{ path: "demo" }, { path: "other" }] }));
  return world.openEditor({ workspace: "../both.code-workspace" });
});

test("each folder of a workspace has its own tool sets and clients", async (code) => {
  await code.expandToolSets();
  await code.row("@onikisu//jira").click();
  await code.row("@onikisu//jira").getByText("connected").waitFor();
  await code.row("//elsewhere").getByText("no known engine").waitFor();
  await code.row("//elsewhere").click();
  await code.errors.waitFor({ state: "attached" });
});
