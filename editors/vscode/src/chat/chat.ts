// One open chat: what its editors do as the server changes it.

import * as vscode from "vscode";
import { chatRequest, type ChatState } from "../protocol";
import { serial } from "../serial";
import type { Server } from "../server";
import { Folds } from "./folds";
import { endOf, Follower } from "./follower";

const waitingStyle = vscode.window.createTextEditorDecorationType({
  isWholeLine: true,
  backgroundColor: new vscode.ThemeColor("toolset.waitingCallBackground"),
  overviewRulerColor: new vscode.ThemeColor("editorWarning.foreground"),
  rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
});

export class Chat {
  /** Absent for a file that has no record, and while the server is down. */
  state?: ChatState;
  private readonly folds = new Folds();
  private readonly follower = new Follower();
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly document: vscode.TextDocument,
  ) {
    this.subscriptions = vscode.Disposable.from(
      vscode.window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => {
        if (textEditor === this.editor) {
          this.follower.scrolled(textEditor);
        }
      }),
      vscode.workspace.onDidChangeTextDocument((event) => {
        if (event.document === document && event.contentChanges.length > 0) {
          this.edited();
        }
      }),
    );
  }

  /** Of several editors on one chat, the first follows it, and the others are free to show its past. */
  private get editor(): vscode.TextEditor | undefined {
    return this.editors[0];
  }

  private get editors(): vscode.TextEditor[] {
    return vscode.window.visibleTextEditors.filter((editor) => editor.document === this.document);
  }

  private get waiting(): vscode.Range[] {
    const ranges = this.state?.waiting.map(({ range }) => range) ?? [];
    return ranges.map(({ start, end }) => new vscode.Range(start.line, start.character, end.line, end.character));
  }

  /** Where typing goes on: at the first blank of a waiting request, or else in the message. */
  get entry(): vscode.Selection {
    const { document } = this;
    const [call] = this.waiting;
    const blank = call && /""/.exec(document.getText(call));
    const position = blank ? document.positionAt(document.offsetAt(call.start) + blank.index + 1) : endOf(document);
    return new vscode.Selection(position, position);
  }

  follow(): void {
    this.follower.isFollowing = true;
  }

  /** Fills the editor with the end of the chat, if it is being followed. */
  fill(): void {
    if (this.editor) {
      this.follower.fill(this.editor, this.waiting[0]);
    }
  }

  /** Fetches the state, and marks and folds by it. */
  readonly update = serial(async () => {
    this.state = (await this.server.request(chatRequest, this.document.uri.toString())) ?? undefined;
    this.editors.forEach((editor) => editor.setDecorations(waitingStyle, this.waiting));
    // Folding waits for a pause in the stream, which must hold up nothing else.
    void this.fold();
  });

  private readonly fold = serial(async () => {
    const editor = vscode.window.activeTextEditor;
    const isCurrent = editor?.document === this.document && this.state?.version === this.document.version;
    if (isCurrent && this.state && (await this.folds.closeNew(editor, this.state.folded))) {
      this.fill();
    }
  });

  /** The text has caught up with the record. */
  async settle(): Promise<void> {
    await this.update();
    if (this.state && this.editor) {
      this.follower.reveal(this.editor, this.waiting[0]);
    }
    await this.save();
  }

  /** It does not go by `isDirty`, which is false after an edit that came during the last save. */
  private readonly save = serial(async () => {
    if (this.state && !this.state.busy) {
      await this.document.save();
    }
  });

  closeTabs(): Thenable<boolean> {
    const isOwn = ({ input }: vscode.Tab): boolean =>
      input instanceof vscode.TabInputText && input.uri.toString() === this.document.uri.toString();
    return vscode.window.tabGroups.close(vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.filter(isOwn)));
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private edited(): void {
    if (this.state?.busy && this.editor) {
      this.follower.reveal(this.editor);
    }
    void this.update();
  }
}
