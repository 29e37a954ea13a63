// Rows, their goals, and the Markdown that shows them.

import { readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, machine, release, totalmem, type } from "node:os";

const MANUAL = new URL("../docs/performance.md", import.meta.url);
const GENERATED = /(?<=<!-- results -->\n)[^]*(?=<!-- end of results -->)/;
const MAX_GROWTH = 12;

const PEERS = { title: "Against peers", columns: ["toolset", "Peer", "Its figure", "Ratio", "Goal"] };
const ALONE = { title: "On its own", columns: ["toolset", "Goal"] };
const GROWTH = { title: "Ten times the input", columns: ["Small", "Large", "Growth", "Goal"] };

const figure = (value) => value.toLocaleString("en-US", { maximumSignificantDigits: value < 1 ? 2 : 3 });
const amount = (value, unit) => `${figure(value)} ${unit}`;

/** The ratio is the peer's figure over ours, so more is better. */
export function versus(work, [ours, theirs], { peer, ratio, unit = "ms" }) {
  const cells = [amount(ours, unit), peer, amount(theirs, unit), `${figure(theirs / ours)}×`, `≥ ${ratio}×`];
  return { table: PEERS, work, cells, holds: theirs / ours >= ratio };
}

/** Without a `limit`, the figure has no goal. */
export function alone(work, value, { limit, unit = "ms" } = {}) {
  const [goal, holds] = limit === undefined ? [""] : [`≤ ${amount(limit, unit)}`, value <= limit];
  return { table: ALONE, work, cells: [amount(value, unit), goal], holds };
}

export function growth(work, [small, large], unit = "ms") {
  const cells = [amount(small, unit), amount(large, unit), `${figure(large / small)}×`, `≤ ${MAX_GROWTH}×`];
  return { table: GROWTH, work, cells, holds: large / small <= MAX_GROWTH };
}

/** For a pair of `{ms, megabytes}`. */
export const growthOfBoth = (work, pair) => [
  growth(
    `${work}: time`,
    pair.map(({ ms }) => ms),
  ),
  growth(
    `${work}: peak memory`,
    pair.map(({ megabytes }) => megabytes),
    "MB",
  ),
];

function hardware() {
  const kernel = `${type()} ${parseFloat(release())} on ${machine()}`;
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB of memory`;
  return `Hardware: ${availableParallelism()} cores of ${cpus()[0].model}, ${memory}, ${kernel}, Node ${process.versions.node}.`;
}

export function tables(rows) {
  const line = (cells) => `| ${cells.join(" | ")} |`;
  const verdict = (holds) => (holds === undefined ? "" : holds ? "yes" : "**no**");
  const sections = [PEERS, ALONE, GROWTH].flatMap((table) => {
    const header = ["Group", "Work", ...table.columns, "Holds"];
    const body = rows
      .filter((row) => row.table === table)
      .map(({ group, work, cells, holds }) => line([`\`${group}\``, work, ...cells, verdict(holds)]));
    return body.length > 0
      ? [`### ${table.title}`, [line(header), line(header.map(() => "---")), ...body].join("\n")]
      : [];
  });
  const goals = rows.filter((row) => row.holds !== undefined);
  const score = `${goals.filter((row) => row.holds).length} of ${goals.length} goals hold.`;
  return [`${hardware()} ${score}`, ...sections].join("\n\n");
}

export function rewriteManual(rows) {
  writeFileSync(
    MANUAL,
    readFileSync(MANUAL, "utf8").replace(GENERATED, () => `\n${tables(rows)}\n\n`),
  );
}
