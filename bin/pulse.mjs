#!/usr/bin/env node
// The command, for npm installs. All of it is in Rust, behind the addon.
//
// Until a plugin runs, this file leaves `process.stdin` and `process.stdout` untouched, and so never
// imports "node:process": Node would make the streams non-blocking under the command that uses them.

import { load } from "../lib/native.cjs";
import { PluginHost } from "../lib/plugins.cjs";

try {
  const { addon, executable } = load();
  const plugins = new PluginHost();
  addon.hostPlugins((/** @type {string} */ request) => {
    shareStreams();
    return plugins.answer(request);
  });
  process.exit(await addon.run(process.argv.slice(2), executable));
} catch (error) {
  const message = error instanceof Error ? error.message : String(error);
  console.error(`error: ${message}`);
  if (process.argv.includes("--json")) {
    console.log(JSON.stringify({ ok: false, error: { code: "error", message, details: null } }));
  }
  // A failed hook must not break the user's agent.
  process.exitCode = process.argv[2] === "hook" ? 0 : 1;
}

/** Keeps the streams blocking if a plugin prints, and sends its console output to stderr. */
function shareStreams() {
  for (const stream of [process.stdout, process.stderr]) {
    /** @type {any} */ (stream)._handle?.setBlocking?.(true);
  }
  console.log = console.info = console.debug = console.error;
}
