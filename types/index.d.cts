export { chunk };
export { Pulse };
import { chunk } from "./chunk.cjs";
import { Pulse } from "./pulse.cjs";
export * from "./data.cjs";
