import { api, count, sleep } from "./dom.js";

const figures = (t) => `found ${t.found} of ${t.occurrences}, with ${count(t.false, "false alarm")}`;

function describe({ action, taken, reason, before, after }) {
  const measured = before ? ` Before, it ${figures(before)}. Taught, on examples held out, it ${figures(after)}.` : "";
  return (taken ? `“${action}” is now taught.` : `“${action}” stays as it was: ${reason}.`) + measured;
}

// teach learns from the examples, and returns what changed.
export async function teach() {
  await api("POST", "teaching");
  for (;;) {
    await sleep(500);
    const { running, error, outcome } = await api("GET", "teaching");
    if (error) throw new Error(error);
    if (!running) return outcome.changes.map(describe).join(" ");
  }
}
