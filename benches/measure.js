// Sampling, and what Linux knows of a process.

import { readdirSync, readFileSync } from "node:fs";

export const settings = { roundsFactor: 1 };

/** Runs the probes in turn, so that a busy moment hits them all alike. Returns each probe's results. */
export async function interleave({ rounds, warmUp = 1 }, ...probes) {
  const results = probes.map(() => []);
  for (let round = -warmUp; round < rounds * settings.roundsFactor; round++) {
    for (const [index, probe] of probes.entries()) {
      const result = await probe();
      if (round >= 0) results[index].push(result);
    }
  }
  return results;
}

const percentile = (share) => (values) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
export const median = percentile(0.5);
export const p99 = percentile(0.99);

/** Each probe's median. A probe that returns an object gets one for each of its numbers. */
export async function medians(plan, ...probes) {
  const byKey = (results) => {
    const keys = Object.keys(results[0]).filter((key) => typeof results[0][key] === "number");
    return Object.fromEntries(keys.map((key) => [key, median(results.map((result) => result[key]))]));
  };
  return (await interleave(plan, ...probes)).map((results) =>
    (typeof results[0] === "number" ? median : byKey)(results),
  );
}

export const megabytesOf = (kibibytes) => (kibibytes * 1024) / 1e6;

export const peakMegabytes = (pid) =>
  megabytesOf(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]);

/** Returns a function that gives the milliseconds of CPU used since. `/proc/PID/stat` counts in steps of 10 ms. */
export function cpuMeter(pid) {
  const used = (thread) => parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8")) / 1e6;
  const read = () => readdirSync(`/proc/${pid}/task`).map((thread) => [thread, used(thread)]);
  const before = new Map(read());
  return () => read().reduce((sum, [thread, ms]) => sum + ms - (before.get(thread) ?? 0), 0);
}
