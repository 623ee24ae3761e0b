// Usage: list-tools.mjs SCRIPT [ARGUMENT...]. Starts that MCP server, and prints its answer to `tools/list`.
import { createMCPClient } from "@ai-sdk/mcp";
import { Experimental_StdioMCPTransport as StdioTransport } from "@ai-sdk/mcp/mcp-stdio";

const transport = new StdioTransport({ command: process.execPath, args: process.argv.slice(2), env: process.env });
const client = await createMCPClient({ transport });
const { tools } = await client.listTools();
await client.close();
process.stdout.write(JSON.stringify(tools), () => process.exit());
