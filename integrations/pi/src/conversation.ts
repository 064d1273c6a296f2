/** Turns a branch of Pi's session tree into a request for `pulse analyze`. */

import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";

export const SCHEMA_VERSION = 1;

interface Message {
  id: string;
  parent_id: string | null;
  timestamp: string;
  role: "user" | "assistant" | "tool" | "other";
  content?: string;
  tool_calls?: { id: string; name: string; arguments: unknown }[];
  tool_name?: string;
  tool_call_id?: string;
  tool_error?: boolean;
  metadata?: Record<string, string | undefined>;
}

export function analysisRequest(ctx: ExtensionContext, branch: SessionEntry[]) {
  const messages = branch.flatMap((entry): Message[] => {
    const said = whatWasSaid(entry);
    const { id, parentId: parent_id, timestamp } = entry;
    return said ? [{ id, parent_id, timestamp, ...said }] : [];
  });
  return {
    schema_version: SCHEMA_VERSION,
    harness: "pi",
    session_id: ctx.sessionManager.getSessionId(),
    // Pi's own leaf id will not do: it changes as soon as the result is saved.
    branch_leaf_id: messages.at(-1)?.id ?? "root",
    provider: ctx.model?.provider,
    model: ctx.model?.id,
    messages,
  };
}

function whatWasSaid(
  entry: SessionEntry,
): Omit<Message, "id" | "parent_id" | "timestamp"> | undefined {
  if (entry.type === "compaction") return { role: "other", metadata: { kind: "compaction" } };
  if (entry.type !== "message") return undefined;
  const { message } = entry;
  switch (message.role) {
    case "user":
      return { role: "user", content: textOf(message.content) };
    case "assistant":
      return {
        role: "assistant",
        content: textOf(message.content),
        tool_calls: message.content
          .filter((block) => block.type === "toolCall")
          .map((call) => ({ id: call.id, name: call.name, arguments: call.arguments })),
        metadata: { stop_reason: message.stopReason, error: message.errorMessage },
      };
    case "toolResult":
      return {
        role: "tool",
        content: textOf(message.content),
        tool_name: message.toolName,
        tool_call_id: message.toolCallId,
        tool_error: message.isError,
      };
    default:
      return undefined;
  }
}

export function textOf(content: string | readonly { type: string; text?: string }[]): string {
  if (typeof content === "string") return content;
  return content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
}
