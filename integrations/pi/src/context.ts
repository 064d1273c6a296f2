/** Passes Pi's events to `pulse hook pi`, and its answers to the model. */

import { randomUUID } from "node:crypto";
import type {
  CustomMessageEntry,
  ExtensionAPI,
  ExtensionContext,
  SessionEntry,
} from "@earendil-works/pi-coding-agent";
import { textOf } from "./conversation.ts";
import { ask, type Connection, describe } from "./pulse.ts";

const CONTEXT = "pulse:context";
const HOOK_TIMEOUT = 10_000;
const REPORTED_TOOLS = ["bash", "read", "edit", "write"];

interface Reply {
  context?: string;
  notice?: string;
  summary?: string;
  decision?: "block";
  reason?: string;
}

/** Identifies Pulse's record of what it has delivered on one branch of the session. */
interface Ledger {
  session: string;
  branch: string;
}

type Delivery = CustomMessageEntry<Ledger>;

export function deliverContext(pi: ExtensionAPI, pulse: Connection): void {
  let warned = false;

  async function hook(ctx: ExtensionContext, name: string, fields: object = {}): Promise<Reply> {
    const event = {
      hook_event_name: name,
      session_id: ctx.sessionManager.getSessionId(),
      transcript_path: ctx.sessionManager.getSessionFile(),
      cwd: ctx.cwd,
      branch: lastDelivery(ctx)?.details?.branch,
      ...fields,
    };
    try {
      const reply = await ask<Reply>(pulse, ["hook", "pi"], event, HOOK_TIMEOUT);
      if (reply.notice) ctx.ui.notify(reply.notice, "warning");
      if (reply.summary) ctx.ui.notify(reply.summary, "info");
      return reply;
    } catch (error) {
      const reason = `Pulse did not run: ${describe(error)}. See \`pulse doctor\`.`;
      if (!warned) ctx.ui.notify(reason, "warning");
      warned = true;
      return process.env.PULSE_POLICY ? { decision: "block", reason } : {};
    }
  }

  pi.on("before_agent_start", async (event, ctx) => {
    // A run that another extension starts has no prompt from a person.
    if (event.messageType === "custom") return undefined;
    const position = positionInTree(ctx);
    const { context } = await hook(ctx, event.type, { prompt: event.prompt, ...position });
    if (!context) return undefined;
    const details: Ledger = { session: ctx.sessionManager.getSessionId(), branch: position.branch };
    return { message: { customType: CONTEXT, content: context, display: false, details } };
  });

  pi.on("tool_call", async ({ type, toolName, input }, ctx) => {
    const { decision, reason } = await hook(ctx, type, { tool_name: toolName, tool_input: input });
    return decision === "block" ? { block: true, reason } : undefined;
  });

  pi.on("tool_result", async ({ type, toolName, input, content, isError }, ctx) => {
    if (!REPORTED_TOOLS.includes(toolName)) return undefined;
    const outcome = { [isError ? "error" : "tool_response"]: textOf(content) };
    const call = { tool_name: toolName, tool_input: input, ...outcome };
    const { context } = await hook(ctx, type, call);
    return context ? { content: [...content, { type: "text", text: context }] } : undefined;
  });

  pi.on("session_start", async ({ type }, ctx) => void (await hook(ctx, type)));
  pi.on("agent_settled", async ({ type }, ctx) => void (await hook(ctx, type)));
  pi.on("session_shutdown", async ({ type }, ctx) => void (await hook(ctx, type)));
}

/**
 * Each branch of the session tree needs its own ledger. If a sibling branch has added to this one,
 * start a new one from the deliveries that are still in the context.
 */
function positionInTree(ctx: ExtensionContext): { branch: string; source?: string; held?: string } {
  const last = lastDelivery(ctx);
  if (!last?.details) return { branch: randomUUID(), source: "startup" };

  const { session, branch } = last.details;
  const deliveries = ctx.sessionManager.getEntries().filter(isDelivery);
  const newest = deliveries.findLast((delivery) => delivery.details?.branch === branch);
  const ownsLedger = newest?.id === last.id && session === ctx.sessionManager.getSessionId();
  const latest = ctx.sessionManager
    .getBranch()
    .findLast((entry) => entry.type === "compaction" || isDelivery(entry));
  const isCompacted = latest?.id !== last.id;
  if (ownsLedger && !isCompacted) return { branch };

  const texts = heldDeliveries(ctx).map((delivery) => textOf(delivery.content));
  const source = isCompacted ? "compact" : "fork";
  return { branch: ownsLedger ? branch : randomUUID(), source, held: texts.join("\n") };
}

function lastDelivery(ctx: ExtensionContext): Delivery | undefined {
  return ctx.sessionManager.getBranch().findLast(isDelivery);
}

/** Pulse's messages on this branch that are still in the context after the last compaction. */
function heldDeliveries(ctx: ExtensionContext): Delivery[] {
  const branch = ctx.sessionManager.getBranch();
  const compaction = branch.findLast((entry) => entry.type === "compaction");
  const isFirstKept = ({ id }: SessionEntry) =>
    !compaction || id === compaction.firstKeptEntryId || id === compaction.id;
  return branch.slice(branch.findIndex(isFirstKept)).filter(isDelivery);
}

function isDelivery(entry: SessionEntry): entry is Delivery {
  return entry.type === "custom_message" && entry.customType === CONTEXT;
}
