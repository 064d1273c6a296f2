/** `/pulse` and the `pulse_analyze` tool. Results and feedback are entries on the branch. */

import type {
  CustomEntry,
  ExtensionAPI,
  ExtensionContext,
  SessionEntry,
} from "@earendil-works/pi-coding-agent";
import { analysisRequest, SCHEMA_VERSION } from "./conversation.ts";
import { ask, type Connection, describe } from "./pulse.ts";

const ANALYSIS = "pulse:analysis";
const FEEDBACK = "pulse:feedback";
const RATINGS = ["useful", "not-useful", "yes", "no"];
const ANALYSIS_TIMEOUT = 15_000;

interface Analysis {
  schema_version: number;
  status: "ok" | "insufficient_data";
  branch_leaf_id: string;
  score: number;
  task_type: string;
  message_count: number;
  signals: { label: string; target: string; penalty: number; evidence: string[] }[];
  coaching: string[];
}

export function offerAnalysis(pi: ExtensionAPI, pulse: Connection): void {
  async function analyze(ctx: ExtensionContext): Promise<Analysis> {
    const request = analysisRequest(ctx, ctx.sessionManager.getBranch());
    const analysis = await ask<Analysis>(pulse, ["analyze"], request, ANALYSIS_TIMEOUT);
    if (analysis.schema_version !== SCHEMA_VERSION) {
      const versions = `version ${analysis.schema_version}, not ${SCHEMA_VERSION}`;
      throw new Error(`the answer has ${versions}; run \`pulse integration install pi\``);
    }
    return analysis;
  }

  async function analyzeAndSave(ctx: ExtensionContext): Promise<Analysis> {
    const analysis = await analyze(ctx);
    const branch = ctx.sessionManager.getBranch();
    // The user may have switched branches while Pulse was running.
    const stillHere = branch.some((entry) => entry.id === analysis.branch_leaf_id);
    const saved = nearestAnalysis(branch)?.data?.branch_leaf_id === analysis.branch_leaf_id;
    if (stillHere && !saved) pi.appendEntry(ANALYSIS, analysis);
    showStatus(ctx);
    return analysis;
  }

  async function rate(ctx: ExtensionContext, rating: string): Promise<string> {
    const branch = ctx.sessionManager.getBranch();
    const entry = nearestAnalysis(branch);
    if (!entry?.data) return "This branch has no analysis yet. Run /pulse first.";
    const { branch_leaf_id } = entry.data;
    const analysed = branch.slice(0, branch.findIndex(({ id }) => id === branch_leaf_id) + 1);
    const args = ["analyze", "feedback", "-", rating, "--json"];
    const request = analysisRequest(ctx, analysed);
    const { recorded } = await ask<{ recorded: boolean }>(pulse, args, request, ANALYSIS_TIMEOUT);
    if (!recorded) return "This analysis already has your feedback.";
    pi.appendEntry(FEEDBACK, { analysis_id: entry.id, branch_leaf_id, rating });
    return `Feedback recorded: ${rating}.`;
  }

  pi.registerCommand("pulse", {
    description: `Analyse this branch, or rate its analysis: ${RATINGS.join(", ")}`,
    handler: (args, ctx) =>
      reportingErrors(ctx, async () => {
        const rating = args.trim().toLowerCase();
        if (!rating) ctx.ui.notify(render(await analyzeAndSave(ctx)), "info");
        else if (RATINGS.includes(rating)) ctx.ui.notify(await rate(ctx, rating), "info");
        else ctx.ui.notify(`Usage: /pulse [${RATINGS.join("|")}]`, "warning");
      }),
  });

  pi.registerTool({
    name: "pulse_analyze",
    label: "Pulse",
    description: "Report on how this conversation is going: loops, corrections and advice.",
    parameters: { type: "object", properties: {}, additionalProperties: false },
    async execute(_id, _parameters, _signal, _onUpdate, ctx) {
      const analysis = await analyze(ctx);
      return { content: [{ type: "text", text: render(analysis) }], details: analysis };
    },
  });

  pi.on("session_start", (_event, ctx) => showStatus(ctx));
  pi.on("session_tree", (_event, ctx) => showStatus(ctx));
  if (process.env.PULSE_AUTO_ANALYZE === "1") {
    pi.on("agent_settled", (_event, ctx) => reportingErrors(ctx, () => analyzeAndSave(ctx)));
  }
}

function nearestAnalysis(branch: SessionEntry[]): CustomEntry<Analysis> | undefined {
  return branch.findLast(
    (entry): entry is CustomEntry<Analysis> =>
      entry.type === "custom" && entry.customType === ANALYSIS,
  );
}

function showStatus(ctx: ExtensionContext): void {
  const analysis = nearestAnalysis(ctx.sessionManager.getBranch())?.data;
  ctx.ui.setStatus("pulse", analysis?.status === "ok" ? `Pulse ${analysis.score}/100` : undefined);
}

async function reportingErrors(ctx: ExtensionContext, work: () => Promise<unknown>): Promise<void> {
  try {
    await work();
  } catch (error) {
    ctx.ui.notify(`Pulse could not analyse this branch: ${describe(error)}`, "error");
  }
}

function render(analysis: Analysis): string {
  if (analysis.status !== "ok") return "Pulse: too few messages to analyse yet.";
  return [
    `Pulse ${analysis.score}/100 (${analysis.task_type}, ${analysis.message_count} messages)`,
    ...analysis.signals.flatMap(({ label, target, penalty, evidence }) => [
      `• ${label} (${target}, penalty ${penalty})`,
      ...evidence.map((line) => `    ${line}`),
    ]),
    ...analysis.coaching.map((advice) => `→ ${advice}`),
  ].join("\n");
}
