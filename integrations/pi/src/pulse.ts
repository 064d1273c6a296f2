/** Finds the Pulse executable and exchanges one JSON document with it. */

import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

const MAX_OUTPUT_BYTES = 2 * 1024 * 1024;

/** Written into the extension's folder by `pulse integration install pi`. */
export const CONNECTION_FILE = "connection.json";

export interface Connection {
  executable: string;
  home: string;
}

export function connect(folder: string): Connection {
  const file = join(folder, CONNECTION_FILE);
  const known: Connection = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : discover();
  return { ...known, executable: process.env.PULSE_EXECUTABLE || known.executable };
}

function discover(): Connection {
  const home = process.env.PULSE_HOME || join(homedir(), ".pulse");
  const stable = join(home, "bin", process.platform === "win32" ? "pulse.exe" : "pulse");
  return { home, executable: existsSync(stable) ? stable : "pulse" };
}

/** Runs Pulse without a shell. An empty answer is an empty object. */
export async function ask<Answer>(
  pulse: Connection,
  args: string[],
  request: object,
  timeout: number,
): Promise<Answer> {
  const env = { ...process.env, PULSE_HOME: pulse.home };
  const limits = { timeout, maxBuffer: MAX_OUTPUT_BYTES, killSignal: "SIGKILL" } as const;
  const output = await new Promise<string>((resolve, reject) => {
    const child = execFile(pulse.executable, args, { env, ...limits }, (error, stdout, stderr) => {
      if (!error) resolve(stdout);
      else if (typeof error.code === "string") reject(error);
      else if (error.killed) reject(new Error(`no answer within ${timeout / 1000} s`));
      else reject(new Error(stderr.trim().slice(-1000) || error.message));
    });
    // A closed pipe means that Pulse has exited, which the callback reports.
    child.stdin?.on("error", () => {}).end(JSON.stringify(request));
  });
  return JSON.parse(output.trim() || "{}");
}

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
