/** Pulse for opencode: passes its events to `pulse hook opencode`, and the answers to the model. */

import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import type { Plugin } from "@opencode-ai/plugin";

const HOOK_TIMEOUT = 10_000;
const REPORTED_TOOLS = ["bash", "read", "edit", "write", "apply_patch"];

interface Reply {
  context?: string;
  notice?: string;
  summary?: string;
  decision?: "block";
  reason?: string;
}

async function runHook(event: object): Promise<Reply> {
  // Written beside this file by `pulse integration install opencode`.
  const connection = JSON.parse(readFileSync(new URL("pulse.json", import.meta.url), "utf8"));
  const executable = process.env.PULSE_EXECUTABLE || connection.executable;
  const child = spawn(executable, ["hook", "opencode", "--home", connection.home], {
    stdio: ["pipe", "pipe", "ignore"],
    timeout: HOOK_TIMEOUT,
  });
  const ended = new Promise((resolve, reject) => child.on("close", resolve).on("error", reject));
  // A closed pipe means that Pulse has exited, which `ended` reports.
  child.stdin.on("error", () => {}).end(JSON.stringify(event));
  const [output, status] = await Promise.all([text(child.stdout), ended]);
  if (status !== 0) throw new Error(`${executable} ended with status ${status}`);
  return JSON.parse(output || "{}");
}

export const Pulse: Plugin = async ({ client, directory }) => {
  const prompted = new Set<string>();
  /** opencode does not wait for an event's handler, so the next prompt has to. */
  let lossNoted: Promise<unknown> = Promise.resolve();
  const roots = new Map<string, string>();
  let warned = false;

  function tell(message: string, variant: "info" | "warning" = "warning"): void {
    client.tui.showToast({ body: { message, variant } }).catch(() => {});
  }

  /** A subagent runs in a session of its own, below the one that the person started. */
  async function rootOf(id: string): Promise<string> {
    const known = roots.get(id);
    if (known) return known;
    const session = await client.session.get({ path: { id } }).catch(() => undefined);
    const parent = session?.data?.parentID;
    const root = parent ? await rootOf(parent) : id;
    roots.set(id, root);
    return root;
  }

  async function hook(name: string, session: string, fields: object = {}): Promise<Reply> {
    try {
      const root = await rootOf(session);
      const ids = { session_id: root, agent_id: root === session ? undefined : session };
      const reply = await runHook({ hook_event_name: name, cwd: directory, ...ids, ...fields });
      if (reply.notice) tell(reply.notice);
      if (reply.summary) tell(reply.summary, "info");
      return reply;
    } catch (error) {
      const reason = `Pulse did not run (${error}). See \`pulse doctor\`.`;
      if (!warned) tell(reason);
      warned = true;
      return process.env.PULSE_POLICY ? { decision: "block", reason } : {};
    }
  }

  return {
    async "chat.message"({ sessionID }, { message, parts }) {
      const typed = parts.flatMap((part) => (part.type === "text" && !part.synthetic ? part : []));
      const last = parts.at(-1);
      if (typed.length === 0 || !last) return;

      const source = prompted.has(sessionID) ? undefined : "resume";
      prompted.add(sessionID);
      await lossNoted;
      const prompt = typed.map((part) => part.text).join("\n");
      const { context } = await hook("chat.message", sessionID, { prompt, source });
      if (!context) return;
      // Parts are ordered by id, so this one comes right after the user's.
      const place = { id: `${last.id}p`, sessionID, messageID: message.id };
      parts.push({ ...place, type: "text", text: context, synthetic: true });
    },

    async "tool.execute.before"({ tool, sessionID }, { args }) {
      const call = { tool_name: tool, tool_input: args };
      const { decision, reason } = await hook("tool.execute.before", sessionID, call);
      if (decision === "block") throw new Error(reason);
    },

    async "tool.execute.after"({ tool, sessionID, args }, result) {
      if (!REPORTED_TOOLS.includes(tool)) return;
      const tool_response = { output: result.output, exit: result.metadata?.exit };
      const call = { tool_name: tool, tool_input: args, tool_response };
      const { context } = await hook("tool.execute.after", sessionID, call);
      if (context) result.output += `\n\n${context}`;
    },

    async event({ event }) {
      // Undoing a turn removes its messages, and Pulse's text with them.
      if (event.type === "session.compacted" || event.type === "message.removed") {
        lossNoted = hook("session.compacted", event.properties.sessionID, { trigger: "compact" });
      } else if (event.type === "session.idle") {
        await hook(event.type, event.properties.sessionID);
      }
    },

    async dispose() {
      await lossNoted;
      await Promise.all([...prompted].map((session) => hook("dispose", session)));
    },
  };
};
