// Runs the groups that the command line names, and prints their tables.

import { parseArgs } from "node:util";
import { keptThings, stopChildren } from "./lab.js";
import { settings } from "./measure.js";
import { rewriteManual, tables } from "./report.js";

// Those that start many short processes come first, since a small Node process forks faster.
const GROUPS = [
  "start",
  "call",
  "keystroke",
  "cost",
  "idle",
  "mcp",
  "features",
  "list",
  "repository",
  "commands",
  "engine",
  "megabyte",
  "chat",
  "result",
];

const { values: flags, positionals: named } = parseArgs({
  allowPositionals: true,
  strict: false,
  options: { write: { type: "boolean" }, keep: { type: "boolean" }, rounds: { type: "string", default: "1" } },
});
const { write, keep, rounds, ...unknown } = flags;
settings.roundsFactor = Number(rounds);
const isMisspelt = Object.keys(unknown).length > 0 || named.some((name) => !GROUPS.includes(name));
if (isMisspelt || !(settings.roundsFactor > 0) || (write && named.length > 0)) {
  console.error(
    `Usage: benches/run [--keep] [--rounds FACTOR] [GROUP...] | --write | --lint\nGroups: ${GROUPS.join(" ")}`,
  );
  process.exit(2);
}

const rows = [];
for (const name of named.length > 0 ? named : GROUPS) {
  const started = performance.now();
  try {
    const { default: measure } = await import(`./groups/${name}.js`);
    for await (const row of measure()) rows.push({ group: name, ...row });
    console.error(`${name}: ${((performance.now() - started) / 1000).toFixed(1)} s`);
  } catch (error) {
    console.error(`${name} failed:`, error);
    process.exitCode = 1;
  }
  if (!keep) await stopChildren();
}

console.log(tables(rows));
if (write && !process.exitCode) rewriteManual(rows);
if (keep) {
  console.error(`\n${keptThings().join("\n")}\n\nThese stay until you press Ctrl-C.`);
  setInterval(() => {}, 60_000);
} else {
  process.exit();
}
