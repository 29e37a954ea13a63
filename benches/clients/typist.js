// Keystrokes at one place in a file.

import assert from "node:assert/strict";

const LONGEST = 8;

/** Types a few letters and takes them back, over and over. They differ each time, so no old answer fits a new text. */
export class Typist {
  typed = "";
  #file;
  #offset;
  #strokes = 0;

  constructor(file, offset) {
    this.#file = file;
    this.#offset = offset;
  }

  /** Returns the change, for the server. */
  press() {
    const stroke = this.#strokes++;
    const end = this.#offset + this.typed.length;
    if (stroke % (2 * LONGEST) >= LONGEST) {
      this.typed = this.typed.slice(0, -1);
      return this.#file.replace(end - 1, end, "");
    }
    const letter = String.fromCharCode(97 + (Math.floor(Math.abs(Math.sin(stroke)) * 1e6) % 26));
    this.typed += letter;
    return this.#file.replace(end, end, letter);
  }
}

/** The key that the keystrokes misspell. Both servers can see that mistake. */
const KEY = "with_max_depth";

/** A probe: one keystroke in a key in the middle of a tool set, and the diagnostics that follow. */
export function keystrokeProbe(file, standing = []) {
  const typist = new Typist(file, file.after(KEY, file.text.indexOf(KEY) === file.text.lastIndexOf(KEY) ? 0 : 0.5));
  return async () => {
    const { findings, ms } = await file.diagnose(typist.press());
    assertMarked(findings, [...(typist.typed ? [KEY + typist.typed] : []), ...standing]);
    return ms;
  };
}

/** The findings mark exactly these words. One server's ranges take in the quotes, and the other's do not. */
export function assertMarked(findings, words) {
  assert.deepEqual(findings.map(({ text }) => text.replaceAll('"', "")).sort(), words.toSorted());
}
