// Connects to the URL or command in its arguments, lists the tools, and asks a question.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [target, ...args] = process.argv.slice(2);
const env = process.env as Record<string, string>;
const client = new Client({ name: "test", version: "1" });
await client.connect(
  target.startsWith("http://")
    ? new StreamableHTTPClientTransport(new URL(target), { requestInit: { headers: { Authorization: `Bearer ${env.SWITCHBOARD_TOKEN}` } } })
    : new StdioClientTransport({ command: target, args, env }),
);

const { tools } = await client.listTools();
const { content } = await client.callTool({ name: "ask", arguments: { prompt: "Say hello." } });
console.log(JSON.stringify({ tools: tools.map((tool) => tool.name), content }));
await client.close();
