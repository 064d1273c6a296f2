// Compiled, never run. Each expected error proves that a type is not simply `any`.

import { chunk, type Hit, type KnowledgeRecord, Pulse, type SearchOptions } from "pulse";

export async function use(signal: AbortSignal): Promise<unknown[]> {
  const pulse: Pulse = await Pulse.open({ home: "/tmp/home", project: "shop" });
  const report = await pulse.index({ signal, onProgress: ({ done, total }) => done / total });
  const options: SearchOptions = { limit: 3, onlyRepo: "api" };
  const { mode, results } = await pulse.search("total", options);
  const hit: Hit = results[0];
  const record: KnowledgeRecord = await pulse.knowledge.add({
    type: "fact",
    title: "A",
    body: "B",
  });

  const numbers: number[] = [
    report.repos[0].chunks,
    (await pulse.resolve("total", { budget: 200 })).estimatedTokens,
    chunk("a.py", "")[0].startLine,
  ];
  const texts: string[] = [
    (await pulse.get(hit.id)).content,
    (await pulse.map()).text,
    (await pulse.rules()).rules[0].title,
    (await pulse.knowledge.edit(record.id, { status: "superseded" })).title,
  ];

  // @ts-expect-error: a limit is a number.
  await pulse.search("total", { limit: "3" });
  // @ts-expect-error: there is no such type of knowledge.
  await pulse.knowledge.add({ type: "rumour", title: "A", body: "B" });
  // @ts-expect-error: knowledge has no path.
  const path: string = hit.path;
  // @ts-expect-error: there is no such mode.
  const isFuzzy = mode === "fuzzy";
  return [numbers, texts, path, isFuzzy];
}
