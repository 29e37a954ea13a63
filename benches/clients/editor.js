// An editor, with the same capabilities for our server and for the peer.

import assert from "node:assert/strict";
import { EventEmitter } from "node:events";
import { readFileSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import { TextDocument } from "vscode-languageserver-textdocument";
import { start, stop, TOOLSET, until } from "../lab.js";
import { HEADERS, Rpc } from "./rpc.js";

export const JSON_SERVER = "vscode-json-language-server";

const JSON_SERVER_SCRIPT = fileURLToPath(new URL(`../node_modules/.bin/${JSON_SERVER}`, import.meta.url));
const SCHEMA = new URL("../../schemas/toolset.schema.json", import.meta.url);
const CAPABILITIES = {
  textDocument: {
    diagnostic: {},
    completion: { completionItem: { snippetSupport: true, documentationFormat: ["markdown"] } },
    documentSymbol: { hierarchicalDocumentSymbolSupport: true },
  },
  workspace: {
    applyEdit: true,
    diagnostics: { refreshSupport: true },
    workspaceEdit: { documentChanges: true, resourceOperations: ["rename"] },
  },
  window: { showDocument: { support: true } },
};

export const startOurs = (workspace) => new Editor(workspace, TOOLSET, ["lsp"]).initialize();

export async function startPeer(workspace) {
  const editor = await new Editor(workspace, process.execPath, [JSON_SERVER_SCRIPT, "--stdio"]).initialize();
  const json = { validate: { enable: true }, schemas: [{ fileMatch: ["*.toolset"], url: SCHEMA.href }] };
  editor.rpc.notify("workspace/didChangeConfiguration", { settings: { json } });
  return editor;
}

/** Opens a tool set on our server, and waits until its descriptors have come from the engine and not from a cache. */
export async function openLive(workspace, path) {
  const file = (await startOurs(workspace)).open(path);
  await until("the engine's descriptors", async () => {
    const { result } = await file.editor.rpc.request("toolset/list", { uri: file.uri });
    const listed = result.find(({ uri }) => uri === file.uri);
    return listed?.engine.state === "ready" && listed.methods.length > 0;
  });
  return file;
}

class Editor {
  #files = new Map();
  #root;
  #child;

  constructor({ root, env }, program, args) {
    this.#root = root;
    this.#child = start(program, args, { cwd: root, env });
    this.pid = this.#child.pid;
    this.rpc = new Rpc(this.#child, HEADERS);
    this.rpc.handlers["window/showDocument"] = () => ({ success: true });
    this.rpc.handlers["window/showMessage"] = ({ message }) => console.error(`The server says: ${message}`);
    this.rpc.handlers["workspace/applyEdit"] = ({ edit }) => ({
      applied: edit.documentChanges.every(({ textDocument, edits }) =>
        this.#files.get(textDocument.uri).accept(textDocument.version, edits),
      ),
    });
  }

  async initialize() {
    const rootUri = pathToFileURL(this.#root).href;
    await this.rpc.request("initialize", { processId: process.pid, rootUri, capabilities: CAPABILITIES });
    this.rpc.notify("initialized", {});
    return this;
  }

  open(path, text = readFileSync(path, "utf8")) {
    const file = new OpenFile(this, pathToFileURL(path).href, text);
    this.#files.set(file.uri, file);
    this.rpc.notify("textDocument/didOpen", { textDocument: { uri: file.uri, languageId: "json", version: 0, text } });
    return file;
  }

  async execute(command, argument) {
    return (await this.rpc.request("workspace/executeCommand", { command, arguments: [argument] })).result;
  }

  stop() {
    return stop(this.#child);
  }
}

/** Emits `edited` when the server has changed it. */
class OpenFile extends EventEmitter {
  constructor(editor, uri, text) {
    super();
    this.editor = editor;
    this.uri = uri;
    this.document = TextDocument.create(uri, "json", 0, text);
  }

  get text() {
    return this.document.getText();
  }

  /** The offset just past the first `needle`, sought from that share of the file on. */
  after(needle, share = 0) {
    const at = this.text.indexOf(needle, this.text.length * share);
    assert(at >= 0, `the file has no ${needle}`);
    return at + needle.length;
  }

  position(offset) {
    return this.document.positionAt(offset);
  }

  range(start, end) {
    return { start: this.position(start), end: this.position(end) };
  }

  /** Changes the text, and returns the notification that the server must now be sent. */
  replace(start, end, text) {
    return this.#change([{ range: this.range(start, end), text }]);
  }

  #change(contentChanges) {
    const version = this.document.version + 1;
    TextDocument.update(this.document, contentChanges, version);
    return { method: "textDocument/didChange", params: { textDocument: { uri: this.uri, version }, contentChanges } };
  }

  tell({ method, params }) {
    this.editor.rpc.notify(method, params);
  }

  accept(version, edits) {
    if (version !== this.document.version) return false;
    this.tell(this.#change(edits.toReversed().map(({ range, newText }) => ({ range, text: newText }))));
    this.emit("edited");
    return true;
  }

  /** A `textDocument/` request, sent straight after the notification `change` if there is one. */
  ask(feature, params, change) {
    return this.editor.rpc.request(`textDocument/${feature}`, { textDocument: { uri: this.uri }, ...params }, change);
  }

  /** Each finding has the `text` that it marks. */
  async diagnose(change) {
    const { result, ...timing } = await this.ask("diagnostic", {}, change);
    return { ...timing, findings: result.items.map((item) => ({ ...item, text: this.document.getText(item.range) })) };
  }
}
