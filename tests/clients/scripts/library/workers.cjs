// Only workers load the addon here, so it must also survive being unloaded with each of them.

const { once } = require("node:events");
const { isMainThread, parentPort, Worker } = require("node:worker_threads");

async function searchInWorker() {
  const worker = new Worker(__filename);
  const [path] = await once(worker, "message");
  await worker.terminate();
  return path;
}

async function main() {
  const alone = await searchInWorker();
  const together = await Promise.all([searchInWorker(), searchInWorker()]);
  console.log(JSON.stringify([alone, ...together]));
}

async function work() {
  const pulse = await require("pulse").Pulse.open();
  await pulse.index();
  const { results } = await pulse.search("invoice total");
  const unfinished = pulse.index({ rebuild: true });
  parentPort?.postMessage(results[0].path);
  await unfinished;
}

if (isMainThread) main();
else work();
