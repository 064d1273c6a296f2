/** Pulse for Pi: project context with each prompt, the MCP tools, and session analysis. */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type ExtensionAPI, getAgentDir } from "@earendil-works/pi-coding-agent";
import { offerAnalysis } from "./analysis.ts";
import { deliverContext } from "./context.ts";
import { CONNECTION_FILE, connect } from "./pulse.ts";

export default function pulseExtension(pi: ExtensionAPI): void {
  const folder = fileURLToPath(new URL("..", import.meta.url));
  // If installed both as a Pi package and by Pulse, only Pulse's copy runs.
  if (!isPulsesCopy(folder) && isPulsesCopy(join(getAgentDir(), "extensions", "pulse"))) return;

  const pulse = connect(folder);
  pi.registerMcpServer("pulse", {
    command: pulse.executable,
    args: ["mcp"],
    env: { PULSE_HOME: pulse.home },
    exposure: "direct",
  });
  deliverContext(pi, pulse);
  offerAnalysis(pi, pulse);
}

function isPulsesCopy(folder: string): boolean {
  return existsSync(join(folder, CONNECTION_FILE));
}
