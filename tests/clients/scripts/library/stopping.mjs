// Stops a slow index in three ways, and prints what each was rejected with.

import { Pulse } from "pulse";

const pulse = await Pulse.open();
const controller = new AbortController();

const aborted = await pulse
  .index({ signal: controller.signal, onProgress: () => controller.abort("enough") })
  .catch((reason) => reason);

const thrown = await pulse
  .index({
    onProgress() {
      throw new Error("bad callback");
    },
  })
  .catch((error) => error.message);

const early = await pulse.index({ signal: AbortSignal.abort() }).catch((error) => error.name);

console.log(JSON.stringify({ aborted, thrown, early }));
