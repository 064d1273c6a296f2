// Drives an MCP server with the official client SDK, and prints what it answered.
// Usage: node mcp-sdk.mjs SDK_FOLDER < {"url" | "command" and "args", "calls": [[name, arguments]]}
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const sdk = (name) =>
  createRequire(`${process.argv[2]}/`)(`@modelcontextprotocol/sdk/client/${name}.js`);
const { url, command, args, calls } = JSON.parse(readFileSync(0, "utf8"));

const transport = url
  ? new (sdk("streamableHttp").StreamableHTTPClientTransport)(new URL(url))
  : new (sdk("stdio").StdioClientTransport)({ command, args, env: process.env });
const client = new (sdk("index").Client)({ name: "test", version: "0" });
await client.connect(transport);

const { tools } = await client.listTools();
const results = [];
for (const [name, input] of calls) {
  results.push(await client.callTool({ name, arguments: input }).catch(({ code }) => ({ code })));
}
console.log(JSON.stringify({ server: client.getServerVersion(), tools, results }));
await client.close();
