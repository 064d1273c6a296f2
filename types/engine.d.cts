/** @import * as Data from "../types/data.cjs" */
/** @import { Plugin, Tool } from "./plugins.cjs" */
export { Engine };
import type * as Data from "../types/data.cjs";
import type { Plugin, Tool } from "./plugins.cjs";
export type EngineOptions = Data.EngineSettings & {
    tools?: Record<string, Tool>;
    plugins?: Plugin[];
};
export type RunOptions = {
    /**
     * Each piece of the answer.
     */
    onText?: (text: string) => void;
    onToolCall?: (call: {
        id: string;
        name: string;
        input: any;
    }) => void;
    onToolResult?: (result: Data.ToolResult) => void;
    /**
     * Everything, retries and diffs included.
     */
    onEvent?: (event: Data.AgentEvent) => void;
    /**
     * Without it, whatever needs approval is denied.
     */
    onApproval?: (action: Data.Action) => boolean | Promise<boolean>;
    onClarification?: (question: Data.Question) => string | Promise<string>;
    /**
     * Called however the run ends.
     */
    onFinish?: (outcome: Data.Outcome) => void;
    mode?: Data.AgentMode;
    signal?: AbortSignal;
};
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
declare class Engine {
    #private;
    /** @param {EngineOptions} [options] */
    constructor(options?: EngineOptions);
    /**
     * Starts the plugins and MCP servers. `run` does so if you have not.
     * @returns {Promise<{ warnings: string[] }>}
     */
    initialize(): Promise<{
        warnings: string[];
    }>;
    /**
     * Answers the last of `context.messages`, and adds to them what was said and done. However it
     * ends, they can be continued. It rejects with the signal's reason when aborted, and with an
     * `Error` that has the {@link Data.Outcome}'s `stop` when it stops short for another cause.
     * @param {{ messages: Data.Message[] }} context
     * @param {RunOptions} [options]
     * @returns {Promise<string>} The final answer.
     */
    run(context: {
        messages: Data.Message[];
    }, options?: RunOptions): Promise<string>;
    /** Destroys the plugins, the last first, and stops the MCP servers. */
    destroy(): Promise<void>;
}
