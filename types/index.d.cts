export { chunk };
import { chunk } from "./chunk.cjs";
export * from "./data.cjs";
