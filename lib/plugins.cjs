// Hosts JavaScript plugins for the engine, which sends requests as JSON and gets answers as JSON.

/** @import * as Data from "../types/data.cjs" */

const { pathToFileURL } = require("node:url");
const { invalid, json } = require("./arguments.cjs");

/**
 * @typedef {object} Tool
 * @property {string} [description]
 * @property {object} [inputSchema] JSON Schema, or a schema that can give one, as Zod's can.
 * @property {boolean} [readOnly] It changes nothing, so plan mode and policies let it run.
 * @property {(input: any, call: { signal: AbortSignal }) => unknown} execute
 *   Anything but text is sent to the model as JSON. A thrown error is sent as a tool error.
 */

/**
 * A hook may return changes, or `{ deny: reason }`. One that throws denies too.
 * @template Input, Changes
 * @typedef {(input: Input & { context: { messages: Data.Message[] } }) =>
 *   Returned<Changes> | Promise<Returned<Changes>>} Hook
 */

/**
 * @template Changes
 * @typedef {(Partial<Changes> & { deny?: string }) | undefined | void} Returned
 */

/**
 * @typedef {object} ModelCall
 * @property {string} model
 * @property {string} systemPrompt
 * @property {Record<string, { name: string, description: string, inputSchema: object }>} tools
 */

/**
 * @typedef {object} ModelCallChanges
 * @property {string} model
 * @property {string | { append: string }} systemPrompt
 * @property {string[] | Record<string, unknown>} tools The tools to keep.
 */

/** @typedef {{ id: string, name: string, input: any }} Call */

/**
 * @typedef {object} Hooks
 * @property {Hook<ModelCall & { prompt: string }, ModelCallChanges & { prompt: string }>} beforeRun
 * @property {Hook<ModelCall, ModelCallChanges>} beforeLLMCall
 * @property {Hook<{ text: string, toolCalls: Call[], model: string, usage: Data.Usage }, { text: string }>} afterLLMCall
 * @property {Hook<Call, { input: object }>} beforeToolCall
 * @property {Hook<Call & { output: string, isError: boolean }, { output: unknown }>} afterToolCall
 * @property {Hook<{ result: string, stop: Data.Stop, usage: Data.Usage }, { result: string }>} afterRun
 * @property {Hook<{ event: Data.Compaction }, object>} onCompacted
 */

/**
 * @typedef {object} PluginContext
 * @property {(name: string, tool: Tool) => void} registerTool
 * @property {(tools: Record<string, Tool>) => void} registerTools
 * @property {<Name extends keyof Hooks>(name: Name, hook: Hooks[Name]) => void} registerHook
 * @property {(name: string, service: unknown) => void} registerService For later plugins to use.
 * @property {(name: string) => any} getService
 * @property {Record<"debug" | "info" | "warn" | "error", (message: string) => void>} logger
 *   Warnings logged during `initialize` are added to the engine's warnings.
 */

/**
 * @typedef {object} Plugin
 * @property {string} name
 * @property {string} [version]
 * @property {string[]} [dependencies] The plugins that must be initialized first.
 * @property {(context: PluginContext) => unknown} initialize
 * @property {(context: PluginContext) => unknown} [destroy]
 */

/**
 * @typedef {object} Loaded
 * @property {Plugin} plugin
 * @property {Map<string, Tool>} tools
 * @property {[string, (input: any) => any][]} hooks
 * @property {string[]} warnings
 */

const HOOKS =
  "beforeRun beforeLLMCall afterLLMCall beforeToolCall afterToolCall afterRun onCompacted";

class PluginHost {
  /** @type {Loaded[]} */
  #loaded = [];
  #services = new Map();
  /** @type {Map<number, AbortController>} */
  #calls = new Map();

  /** @param {Plugin} plugin */
  add(plugin) {
    if (typeof plugin?.name !== "string" || typeof plugin.initialize !== "function") {
      throw invalid("plugins", "each needs a `name` and an `initialize` function");
    }
    const id = this.#loaded.push({ plugin, tools: new Map(), hooks: [], warnings: [] }) - 1;
    return { id, name: plugin.name, dependencies: plugin.dependencies ?? [] };
  }

  /** @param {string} request */
  answer(request) {
    return settle(() => this.#carryOut(JSON.parse(request)));
  }

  /** @param {any} request */
  async #carryOut({ op, file, plugin, hook, name, input, call }) {
    const loaded = this.#loaded[plugin];
    switch (op) {
      case "load": {
        const module = await import(pathToFileURL(file).href);
        return this.add(module.default?.default ?? module.default ?? module);
      }
      case "initialize":
        return this.#initialize(loaded);
      case "hook":
        return runHooks(loaded, hook, input);
      case "tool":
        return this.#execute(/** @type {Tool} */ (loaded.tools.get(name)), input, call);
      case "abort":
        return this.#calls.get(call)?.abort();
      default:
        await loaded.plugin.destroy?.(this.#contextOf(loaded));
    }
  }

  /** @param {Loaded} loaded */
  async #initialize(loaded) {
    await loaded.plugin.initialize(this.#contextOf(loaded));
    const tools = [...loaded.tools].map(([name, tool]) => ({
      name,
      description: tool.description ?? "",
      inputSchema: jsonSchema(tool.inputSchema),
      readOnly: tool.readOnly === true,
    }));
    return { tools, hooks: loaded.hooks.map(([name]) => name), warnings: loaded.warnings };
  }

  /**
   * @param {Loaded} loaded
   * @returns {PluginContext}
   */
  #contextOf({ plugin, tools, hooks, warnings }) {
    /** @type {PluginContext["registerTool"]} */
    const registerTool = (name, tool) => {
      if (typeof tool?.execute !== "function") throw new TypeError(`${name} has no \`execute\``);
      tools.set(name, tool);
    };
    /** @param {string} message */
    const warn = (message) => warnings.push(`${plugin.name}: ${message}`);
    return {
      registerTool,
      registerTools(all) {
        for (const [name, tool] of Object.entries(all)) registerTool(name, tool);
      },
      registerHook(name, hook) {
        if (!HOOKS.split(" ").includes(name)) throw new TypeError(`${name} is none of: ${HOOKS}`);
        hooks.push([name, hook]);
      },
      registerService: (name, service) => this.#services.set(name, service),
      getService: (name) => this.#services.get(name),
      logger: { debug() {}, info() {}, warn, error: warn },
    };
  }

  /**
   * @param {Tool} tool
   * @param {unknown} input
   * @param {number} call
   */
  async #execute(tool, input, call) {
    const controller = new AbortController();
    this.#calls.set(call, controller);
    try {
      return asText(await tool.execute(input, { signal: controller.signal }));
    } finally {
      this.#calls.delete(call);
    }
  }
}

/**
 * Each of a plugin's hooks sees what the one before it changed.
 * @param {Loaded} loaded
 * @param {string} name
 * @param {any} input
 */
async function runHooks({ hooks }, name, input) {
  for (const [, hook] of hooks.filter(([hooked]) => hooked === name)) {
    const { deny, systemPrompt, tools, output, ...changes } = { ...(await hook(input)) };
    if (deny) return { deny: String(deny) };
    for (const [key, value] of Object.entries(changes)) input[key] = value ?? input[key];
    if (systemPrompt?.append) input.systemPrompt += `\n\n${systemPrompt.append}`;
    if (typeof systemPrompt === "string") input.systemPrompt = systemPrompt;
    if (output !== undefined) input.output = asText(output);
    if (tools) {
      const kept = Array.isArray(tools) ? tools : Object.keys(tools);
      input.tools = Object.fromEntries(kept.map((tool) => [tool, input.tools[tool]]));
    }
  }
  return { ...input, context: undefined, tools: input.tools && Object.keys(input.tools) };
}

/**
 * Never rejects, since the addon may not be waiting.
 * @param {() => unknown} work
 */
async function settle(work) {
  try {
    return json({ value: (await work()) ?? null });
  } catch (error) {
    return json({ thrown: error instanceof Error ? error.message : String(error) });
  }
}

/** @param {any} schema */
function jsonSchema(schema) {
  return schema?.["~standard"]?.jsonSchema?.input({ target: "draft-07" }) ?? schema ?? {};
}

/** @param {unknown} value */
function asText(value) {
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
}

exports.PluginHost = PluginHost;
exports.settle = settle;
