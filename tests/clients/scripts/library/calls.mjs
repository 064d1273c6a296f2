// Makes every call, and prints the results for comparing with the commands'.

import assert from "node:assert/strict";
import { chunk, Pulse } from "pulse";

const pulse = await Pulse.open();
const { knowledge } = pulse;

const draft = await knowledge.add({ type: "rule", title: "Round", body: "Round totals once." });
const edited = await knowledge.edit(draft.id, { title: "Round once", tags: ["money"] });
assert.deepEqual([edited.id, edited.body, edited.tags], [draft.id, draft.body, ["money"]]);
const cut = await knowledge.add({ type: "fact", title: "Cut", body: "half \ud83d of an emoji" });
assert.equal((await knowledge.remove(cut.id)).body, "half \ufffd of an emoji");

/** @type {import("pulse").Progress[]} */
const steps = [];
await pulse.index({ onProgress: (progress) => steps.push(progress) });
assert.deepEqual(steps.at(-1), { step: "indexing api", done: 2, total: 2 });

assert.deepEqual(chunk("größe.py", "# é\ndef größe():\n    pass\n"), [
  {
    kind: "source",
    startLine: 1,
    endLine: 3,
    title: "größe",
    text: "# é\ndef größe():\n    pass\n",
    declarations: [{ name: "größe", qualifiedName: "größe", kind: "function", line: 2 }],
  },
]);

const index = await pulse.index();
const search = await pulse.search("invoice total", { limit: 1, files: true });
const results = {
  index,
  search,
  resolve: await pulse.resolve("fix `invoice_total`", { budget: 500 }),
  get: await pulse.get(search.results[0].id),
  rules: await pulse.rules(),
  map: await pulse.map(),
  list: await knowledge.list(),
  show: await knowledge.show(draft.id),
};
console.log(JSON.stringify(results));
