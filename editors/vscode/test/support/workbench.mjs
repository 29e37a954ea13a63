// VS Code as a user drives it: keys, clicks and what is on the screen.

import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";

const PATIENCE = 60_000;

/** Runs `check` until it stops throwing. */
export async function eventually(check) {
  const deadline = Date.now() + PATIENCE;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) {
        throw error;
      }
      await setTimeout(100);
    }
  }
}

export class Workbench {
  constructor(page) {
    page.setDefaultTimeout(PATIENCE);
    this.page = page;
    this.editor = page.locator(".editor-group-container.active .editor-instance > .monaco-editor");
    this.errors = this.editor.locator(".squiggly-error");
    this.activeTab = page.locator(".editor-group-container.active .tab.active");
    this.input = page.locator(".quick-input-box input");
    this.choices = page.locator(".quick-input-list .monaco-list-row");
    this.suggestions = page.locator(".suggest-widget.visible .monaco-list-row");
    this.hover = page.locator(".monaco-hover:not(.hidden)");
    this.dialog = page.locator(".monaco-dialog-box");
    this.notifications = page.locator(".notification-toast");
    this.output = page.locator(".output-view .view-line");
    this.status = page.locator('.statusbar-item[id="toolset.toolset.status"]');
    this.toolSets = page.locator('.pane:has([aria-label="Tool Sets Section"])');
  }

  async press(...keys) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
    }
  }

  type(text) {
    return this.page.keyboard.type(text);
  }

  choice(text) {
    return this.choices.filter({ hasText: text }).first();
  }

  /** The palette does not notice a command that becomes available while it is open. */
  async command(title) {
    await eventually(async () => {
      await this.press("F1");
      await this.input.fill(`>${title}`, { timeout: 3000 });
      await this.choices.getByText(title, { exact: true }).first().click({ timeout: 3000 }).catch(async (error) => {
        await this.press("Escape");
        throw error;
      });
    });
  }

  async open(file) {
    await this.press("Control+e");
    await this.input.fill(file);
    await this.choice(file.split("/").at(-1)).click();
    await this.editing(file.split("/").at(-1));
  }

  /** Waits until keys go to the file whose name ends so. */
  editing(ending) {
    return this.editor.and(this.page.locator(`.focused[data-uri$="${ending}"]`)).waitFor();
  }

  /** Drops unsaved edits too. */
  async closeAll() {
    await this.press("Escape", "Escape");
    await this.command("View: Close All Editors");
    const discard = this.dialog.getByRole("button", { name: "Don't Save" });
    await eventually(async () => {
      if (await discard.isVisible()) {
        await discard.click();
      }
      assert.equal(await this.activeTab.count(), 0);
    });
  }

  line(text) {
    // The editor draws spaces as no-break spaces.
    const pattern = text.replace(/[^\w ]/g, "\\$&").replaceAll(" ", "\\s");
    return this.editor.locator(".view-line").filter({ hasText: new RegExp(pattern) });
  }

  /** Puts the cursor in the middle of the first token that holds `word`. */
  clickOn(word) {
    return this.editor.locator(".view-lines").getByText(word).first().click();
  }

  lens(title) {
    return this.editor.locator(".codelens-decoration a").getByText(title, { exact: true }).filter({ visible: true });
  }

  async quickFix(title) {
    await this.editor.locator(".codicon[class*=lightbulb]").first().waitFor();
    await this.press("Control+.");
    // The list ignores the mouse until it has moved, so the fix is taken as the first row.
    await this.page.locator(".action-widget .monaco-list-row.focused").filter({ hasText: title }).waitFor();
    await this.press("Enter");
  }

  language(name) {
    return this.page.locator('[id="status.editor.mode"]').getByText(name);
  }

  /** The class by which the theme colours the first token that holds `word`. */
  async colourOf(word) {
    return /mtk\d+/.exec(await this.editor.locator(".view-lines").getByText(word).first().getAttribute("class"))[0];
  }

  row(text) {
    return this.toolSets.locator(".monaco-list-row").filter({ hasText: text });
  }

  async expandToolSets() {
    await this.status.click();
    await this.row("jira").first().waitFor();
  }

  /** The lines on the screen, from the top. */
  async text() {
    const lines = await this.editor
      .locator(".view-line")
      .evaluateAll((all) => all.map((line) => [line.offsetTop, line.textContent]));
    return lines.sort(([a], [b]) => a - b).map(([, text]) => text.replaceAll("\u00a0", " ")).join("\n");
  }
}
