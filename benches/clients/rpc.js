// JSON-RPC over a child's stdio. A library would decode an answer before the clock could be read, and for a large
// answer that takes Node longer than it took the server.

import { inTime } from "../lab.js";

/** `find` gives the bounds of the first message's body, and where the next message starts. */
export const HEADERS = {
  wrap: (body) => `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`,
  find(bytes) {
    const gap = bytes.indexOf("\r\n\r\n");
    if (gap < 0) return undefined;
    const end = gap + 4 + Number(/Content-Length: (\d+)/i.exec(bytes.latin1Slice(0, gap))[1]);
    return { start: gap + 4, end, next: end };
  },
};

export const LINES = {
  wrap: (body) => `${body}\n`,
  find(bytes) {
    const end = bytes.indexOf("\n");
    return end < 0 ? undefined : { start: 0, end, next: end + 1 };
  },
};

export class Rpc {
  /** By method. The server's other requests are answered with null. */
  handlers = {};
  #child;
  #framing;
  #waiting = new Map();
  #lastId = 0;
  #chunks = [];
  #missing = 0;

  constructor(child, framing) {
    this.#child = child;
    this.#framing = framing;
    child.stdout.on("data", (chunk) => this.#read(chunk));
    child.on("exit", () => this.#waiting.forEach((settle) => settle({ error: { message: "the server exited" } })));
  }

  #frame(message) {
    return this.#framing.wrap(JSON.stringify({ jsonrpc: "2.0", ...message }));
  }

  notify(method, params) {
    this.#child.stdin.write(this.#frame({ method, params }));
  }

  /** `ms` runs from the first byte sent, that of the notification `after` if there is one, to the last byte received. */
  async request(method, params, after) {
    const id = ++this.#lastId;
    const answer = inTime(method, new Promise((resolve) => this.#waiting.set(id, resolve)));
    const frames = [...(after ? [after] : []), { id, method, params }].map((message) => this.#frame(message));
    const sent = performance.now();
    frames.forEach((frame) => this.#child.stdin.write(frame));
    const { result, error, arrived } = await answer;
    this.#waiting.delete(id);
    if (error) throw new Error(`${method}: ${error.message}`);
    return { result, arrived, ms: arrived - sent };
  }

  #read(chunk) {
    const arrived = performance.now();
    this.#chunks.push(chunk);
    this.#missing -= chunk.length;
    if (this.#missing > 0) return;
    let bytes = Buffer.concat(this.#chunks);
    let body;
    while ((body = this.#framing.find(bytes)) && body.next <= bytes.length) {
      this.#dispatch({ ...JSON.parse(bytes.utf8Slice(body.start, body.end)), arrived });
      bytes = bytes.subarray(body.next);
    }
    this.#chunks = [bytes];
    this.#missing = body ? body.next - bytes.length : 0;
  }

  #dispatch(message) {
    const { id, method, params } = message;
    if (!method) return this.#waiting.get(id)?.(message);
    const result = this.handlers[method]?.(params) ?? null;
    if (id !== undefined) this.#child.stdin.write(this.#frame({ id, result }));
  }
}
