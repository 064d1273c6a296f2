/** @import * as Data from "../types/data.cjs" */
/** @import { Plugin, Tool } from "./plugins.cjs" */

const { invalid, json } = require("./arguments.cjs");
const { load } = require("./native.cjs");
const { PluginHost, settle } = require("./plugins.cjs");

/**
 * @typedef {Data.EngineSettings & { tools?: Record<string, Tool>, plugins?: Plugin[] }} EngineOptions
 *   The caller's tools replace those of plugins, which replace the built-in ones.
 */

/**
 * @typedef {object} RunOptions
 * @property {(text: string) => void} [onText] Each piece of the answer.
 * @property {(call: { id: string, name: string, input: any }) => void} [onToolCall]
 * @property {(result: Data.ToolResult) => void} [onToolResult]
 * @property {(event: Data.AgentEvent) => void} [onEvent] Everything, retries and diffs included.
 * @property {(action: Data.Action) => boolean | Promise<boolean>} [onApproval]
 *   Without it, whatever needs approval is denied.
 * @property {(question: Data.Question) => string | Promise<string>} [onClarification]
 * @property {(outcome: Data.Outcome) => void} [onFinish] Called however the run ends.
 * @property {Data.AgentMode} [mode]
 * @property {AbortSignal} [signal]
 */

/** Pulse's coding agent, with tools and hooks of your own. */
class Engine {
  #options;
  /** @type {Promise<any> | undefined} */
  #agent;
  /** @type {WeakMap<object, any>} */
  #conversations = new WeakMap();
  /** @type {WeakSet<object>} */
  #running = new WeakSet();

  /** @param {EngineOptions} [options] */
  constructor(options = {}) {
    this.#options = options;
  }

  /**
   * Starts the plugins and MCP servers. `run` does so if you have not.
   * @returns {Promise<{ warnings: string[] }>}
   */
  async initialize() {
    this.#agent ??= start(this.#options);
    return { warnings: (await this.#agent).warnings() };
  }

  /**
   * Answers the last of `context.messages`, and adds to them what was said and done. However it
   * ends, they can be continued. It rejects with the signal's reason when aborted, and with an
   * `Error` that has the {@link Data.Outcome}'s `stop` when it stops short for another cause.
   * @param {{ messages: Data.Message[] }} context
   * @param {RunOptions} [options]
   * @returns {Promise<string>} The final answer.
   */
  async run(context, options = {}) {
    if (!Array.isArray(context?.messages)) throw invalid("context", "expected { messages: [] }");
    await this.initialize();
    const agent = await this.#agent;
    const { signal, mode, onFinish } = options;
    signal?.throwIfAborted();
    if (this.#running.has(context)) throw invalid("context", "it is in another run");
    const conversation = this.#conversations.get(context) ?? load().addon.Conversation.begin();
    this.#conversations.set(context, conversation);

    const ending = new AbortController();
    const forwardAbort = () => ending.abort(signal?.reason);
    ending.signal.onabort = () => conversation.abort();
    signal?.addEventListener("abort", forwardAbort);
    this.#running.add(context);
    try {
      const request = json({ messages: context.messages, mode });
      const report = await agent.run(conversation, request, listener(options, ending));
      const { outcome, messages } = JSON.parse(report);
      // A denied prompt is not in the engine's history, so this removes it from the caller's too.
      context.messages.splice(0, Infinity, ...messages);
      onFinish?.(outcome);
      ending.signal.throwIfAborted();
      if (outcome.stop === "done") return outcome.text;
      throw Object.assign(new Error(outcome.reason), { code: "error", stop: outcome.stop });
    } finally {
      this.#running.delete(context);
      signal?.removeEventListener("abort", forwardAbort);
    }
  }

  /** Destroys the plugins, the last first, and stops the MCP servers. */
  async destroy() {
    const starting = this.#agent;
    this.#agent = undefined;
    await (await starting?.catch(() => undefined))?.shutDown();
  }
}

/** @param {EngineOptions} options */
async function start({ tools = {}, plugins = [], ...settings }) {
  const { addon, executable } = load();
  const host = new PluginHost();
  /** @type {Plugin} */
  const caller = { name: "caller", initialize: (context) => context.registerTools(tools) };
  const identities = json([...plugins, caller].map((plugin) => host.add(plugin)));
  const answer = host.answer.bind(host);
  const variables = { ...process.env };
  return addon.startAgent(json(settings), identities, answer, variables, process.cwd(), executable);
}

/**
 * A callback that throws ends the run with what it threw.
 * @param {RunOptions} options
 * @param {AbortController} ending
 */
function listener(options, ending) {
  /** @param {{ op: string, data: any }} call */
  const hear = async ({ op, data }) => {
    if (op === "approve") return options.onApproval && (await options.onApproval(data)) === true;
    if (op === "clarify") return options.onClarification?.(data);
    if (op !== "event") return;
    options.onEvent?.(data);
    if (data.type === "text") options.onText?.(data.text);
    if (data.type === "tool_call") options.onToolCall?.(data);
    if (data.type === "tool_result") options.onToolResult?.(data);
  };
  /** @param {string} call */
  return (call) => settle(() => hear(JSON.parse(call)).catch((error) => ending.abort(error)));
}

exports.Engine = Engine;
