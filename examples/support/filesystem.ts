import { spawnSync } from "node:child_process";
import { mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createMCPClient } from "@ai-sdk/mcp";
import { Experimental_StdioMCPTransport } from "@ai-sdk/mcp/mcp-stdio";
import type { ToolSet } from "ai";

const SERVER = fileURLToPath(import.meta.resolve("@modelcontextprotocol/server-filesystem/dist/index.js"));

/** The MCP filesystem server, confined to a new temporary folder that holds `files`. */
export async function filesystemServer(files: Record<string, string>) {
  const folder = await realpath(await mkdtemp(join(tmpdir(), "tool-repair-")));
  for (const [name, content] of Object.entries(files)) await writeFile(join(folder, name), content);
  const client = await createMCPClient({
    transport: new Experimental_StdioMCPTransport({
      command: process.execPath,
      args: [SERVER, folder],
      cwd: folder,
      stderr: "ignore",
    }),
  }).catch(async (cause) => {
    // The client says only that the connection closed. Started again, the server says why.
    const { stderr } = spawnSync(process.execPath, [SERVER, folder], { input: "", encoding: "utf8", timeout: 10_000 });
    await rm(folder, { recursive: true, force: true });
    throw new Error(`The MCP filesystem server did not start. It printed:\n${stderr}`, { cause });
  });
  async function close(): Promise<void> {
    await client.close();
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
  // The two packages pin different patches of @ai-sdk/provider-utils, whose schema types TypeScript tells apart.
  return { folder, tools: (await client.tools()) as ToolSet, close };
}
