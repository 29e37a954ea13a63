// What the generated engine's `Store/ListRecords` returns.

export const record = (index) => ({
  name: `records/${String(index).padStart(7, "0")}`,
  summary: "The nightly export stopped after the storage quota was reached, and must be started again by hand.",
  rank: 100 + (index % 900),
  labels: ["storage", "export", "nightly"],
});

/** How many make a result of that size, as compact JSON. */
export const recordsIn = (bytes) => Math.round(bytes / (JSON.stringify(record(0)).length + 1));
