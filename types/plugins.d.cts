export { PluginHost };
export { settle };
import type * as Data from "../types/data.cjs";
export type Tool = {
    description?: string;
    /**
     * JSON Schema, or a schema that can give one, as Zod's can.
     */
    inputSchema?: object;
    /**
     * It changes nothing, so plan mode and policies let it run.
     */
    readOnly?: boolean;
    /**
     *   Anything but text is sent to the model as JSON. A thrown error is sent as a tool error.
     */
    execute: (input: any, call: {
        signal: AbortSignal;
    }) => unknown;
};
export type Hook<Input, Changes> = (input: Input & {
    context: {
        messages: Data.Message[];
    };
}) => Returned<Changes> | Promise<Returned<Changes>>;
export type Returned<Changes> = (Partial<Changes> & {
    deny?: string;
}) | undefined | void;
export type ModelCall = {
    model: string;
    systemPrompt: string;
    tools: Record<string, {
        name: string;
        description: string;
        inputSchema: object;
    }>;
};
export type ModelCallChanges = {
    model: string;
    systemPrompt: string | {
        append: string;
    };
    /**
     * The tools to keep.
     */
    tools: string[] | Record<string, unknown>;
};
export type Call = {
    id: string;
    name: string;
    input: any;
};
export type Hooks = {
    beforeRun: Hook<ModelCall & {
        prompt: string;
    }, ModelCallChanges & {
        prompt: string;
    }>;
    beforeLLMCall: Hook<ModelCall, ModelCallChanges>;
    afterLLMCall: Hook<{
        text: string;
        toolCalls: Call[];
        model: string;
        usage: Data.Usage;
    }, {
        text: string;
    }>;
    beforeToolCall: Hook<Call, {
        input: object;
    }>;
    afterToolCall: Hook<Call & {
        output: string;
        isError: boolean;
    }, {
        output: unknown;
    }>;
    afterRun: Hook<{
        result: string;
        stop: Data.Stop;
        usage: Data.Usage;
    }, {
        result: string;
    }>;
    onCompacted: Hook<{
        event: Data.Compaction;
    }, object>;
};
export type PluginContext = {
    registerTool: (name: string, tool: Tool) => void;
    registerTools: (tools: Record<string, Tool>) => void;
    registerHook: <Name extends keyof Hooks>(name: Name, hook: Hooks[Name]) => void;
    /**
     * For later plugins to use.
     */
    registerService: (name: string, service: unknown) => void;
    getService: (name: string) => any;
    /**
     *   Warnings logged during `initialize` are added to the engine's warnings.
     */
    logger: Record<"debug" | "info" | "warn" | "error", (message: string) => void>;
};
export type Plugin = {
    name: string;
    version?: string;
    /**
     * The plugins that must be initialized first.
     */
    dependencies?: string[];
    initialize: (context: PluginContext) => unknown;
    destroy?: (context: PluginContext) => unknown;
};
export type Loaded = {
    plugin: Plugin;
    tools: Map<string, Tool>;
    hooks: [string, (input: any) => any][];
    warnings: string[];
};
declare class PluginHost {
    #private;
    /** @param {Plugin} plugin */
    add(plugin: Plugin): {
        id: number;
        name: string;
        dependencies: string[];
    };
    /** @param {string} request */
    answer(request: string): Promise<string>;
}
/**
 * Never rejects, since the addon may not be waiting.
 * @param {() => unknown} work
 */
declare function settle(work: () => unknown): Promise<string>;
