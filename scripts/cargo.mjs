// Builds the executable and the addon with Cargo, and puts them where npm packs them.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { ADDON, thisPlatform } from "../lib/platforms.cjs";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

/**
 * Returns the folder that holds the results, wherever Cargo is configured to put them.
 * @param {string} profile
 */
export function compile(profile) {
  const flags = ["--locked", "--profile", profile, "--message-format=json-render-diagnostics"];
  const messages = cargo(["build", "-p", "pulse-cli", "-p", "pulse-node", ...flags]);
  const artifacts = messages.trim().split("\n");
  const binary = artifacts.map((line) => JSON.parse(line)).find((message) => message.executable);
  return path.dirname(binary.executable);
}

/**
 * Copies the executable and the addon from Cargo's folder into a package's.
 * @param {string} from
 * @param {string} to
 */
export function place(from, to) {
  const { executable, library } = thisPlatform();
  fs.mkdirSync(to, { recursive: true });
  replace(path.join(from, executable), path.join(to, executable));
  replace(path.join(from, library), path.join(to, ADDON));
  replace(path.join(ROOT, "LICENSE"), path.join(to, "LICENSE"));
}

/**
 * Replaces the file instead of overwriting it, which would crash any process that is running it.
 * @param {string} source
 * @param {string} destination
 */
function replace(source, destination) {
  fs.rmSync(destination, { force: true });
  fs.copyFileSync(source, destination);
}

/** @param {string[]} words */
function cargo(words) {
  try {
    return execFileSync("cargo", words, {
      cwd: ROOT,
      encoding: "utf8",
      maxBuffer: Number.POSITIVE_INFINITY,
      stdio: ["ignore", "pipe", "inherit"],
    });
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code === "ENOENT") {
      console.error("error: building Pulse needs Rust; install it from https://rustup.rs");
    }
    process.exit(1);
  }
}
