/** @import { Chunk } from "../types/data.cjs" */
export { chunk };
import type { Chunk } from "../types/data.cjs";
/**
 * Cuts `text` into the pieces that Pulse would search. No file is read.
 * @param {string} path Only a hint at the language.
 * @param {string} text
 * @returns {Chunk[]}
 */
declare function chunk(path: string, text: string): Chunk[];
