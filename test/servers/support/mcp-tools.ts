import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { installFromNpm } from "../../real-hosts/support/install.js";
import { Sandbox } from "../../real-hosts/support/sandbox.js";

const LIST_TOOLS = fileURLToPath(new URL("list-tools.mjs", import.meta.url));
const DUMMY = "dummy";

const SERVERS = [
  { name: "@modelcontextprotocol/server-github", version: "2025.4.8", bin: "mcp-server-github" },
  { name: "@modelcontextprotocol/server-memory", version: "2026.8.31", bin: "mcp-server-memory" },
  { name: "@notionhq/notion-mcp-server", version: "2.5.2", bin: "notion-mcp-server" },
  { name: "@playwright/mcp", version: "0.0.83", bin: "playwright-mcp" },
  {
    name: "@supabase/mcp-server-supabase",
    version: "0.13.0",
    bin: "mcp-server-supabase",
    env: { SUPABASE_ACCESS_TOKEN: DUMMY },
    // All but `docs`, whose list of tools needs the network.
    args: ["--features", "account,branching,database,debugging,development,functions,storage"],
  },
  {
    name: "@zereight/mcp-gitlab",
    version: "2.1.64",
    bin: "mcp-gitlab",
    env: { GITLAB_PERSONAL_ACCESS_TOKEN: DUMMY, GITLAB_TOOLSETS: "all" },
  },
  { name: "@hubspot/mcp-server", version: "0.4.0", bin: "mcp-hubspot", env: { PRIVATE_APP_ACCESS_TOKEN: DUMMY } },
  { name: "firecrawl-mcp", version: "3.26.0", bin: "firecrawl-mcp", env: { FIRECRAWL_API_KEY: DUMMY } },
];

export interface McpTool {
  readonly server: string;
  readonly name: string;
  readonly description?: string;
  readonly inputSchema: object;
}

/** The tools of well-known MCP servers. Each server runs with no network, and none of its tools is called. */
export async function mcpTools(): Promise<McpTool[]> {
  const dir = await installFromNpm(
    "mcp-servers",
    Object.fromEntries(SERVERS.map(({ name, version }) => [name, version])),
  );
  const tools: McpTool[] = [];
  for (const { name, bin, env, args = [] } of SERVERS) {
    const script = join(dir, "node_modules", ".bin", bin);
    const { code, stdout, stderr } = await new Sandbox().run(process.execPath, [LIST_TOOLS, script, ...args], { env });
    if (code !== 0) throw new Error(`${name} didn't list its tools: ${stderr.slice(-600)}`);
    tools.push(...JSON.parse(stdout).map((tool: object) => ({ ...tool, server: name })));
  }
  return tools;
}
