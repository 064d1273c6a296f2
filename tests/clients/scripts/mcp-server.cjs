// An MCP server on the protocol's own SDK, for `pulse code` to call. NODE_PATH finds the SDK.
// It speaks on stdio; with `http`, on loopback, and then its first line is its URL.

const http = require("node:http");
const { McpServer } = require("@modelcontextprotocol/sdk/server/mcp.js");
const { StdioServerTransport } = require("@modelcontextprotocol/sdk/server/stdio.js");
const {
  StreamableHTTPServerTransport,
} = require("@modelcontextprotocol/sdk/server/streamableHttp.js");
const { z } = require("zod");

/** @param {unknown} caller What `whoami` answers. */
function createServer(caller) {
  const server = new McpServer({ name: "sums", version: "1.0.0" });
  /** @param {unknown} value */
  const answer = (value) => ({ content: [{ type: "text", text: String(value) }] });
  server.registerTool(
    "math.add",
    { description: "Adds two numbers", inputSchema: { a: z.number(), b: z.number() } },
    (/** @type {{a: number, b: number}} */ { a, b }) => answer(a + b),
  );
  server.registerTool("whoami", {}, () => answer(caller));
  return server;
}

if (process.argv[2] === "http") {
  const listener = http.createServer(async (request, response) => {
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await createServer(request.headers.authorization).connect(transport);
    await transport.handleRequest(request, response);
  });
  listener.listen(0, "127.0.0.1", () => {
    const { port } = /** @type {import("node:net").AddressInfo} */ (listener.address());
    console.log(`http://127.0.0.1:${port}/mcp`);
  });
} else {
  createServer(process.pid).connect(new StdioServerTransport());
}
