/** @import { Chunk } from "../types/data.cjs" */

const { json } = require("./arguments.cjs");
const { load } = require("./native.cjs");

/**
 * Cuts `text` into the pieces that Pulse would search. No file is read.
 * @param {string} path Only a hint at the language.
 * @param {string} text
 * @returns {Chunk[]}
 */
function chunk(path, text) {
  return JSON.parse(load().addon.chunk(json({ path, text })));
}

exports.chunk = chunk;
