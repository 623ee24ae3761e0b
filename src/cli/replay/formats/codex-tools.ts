// Codex saves no schemas in a session, so these stand in for its commonest tools. The test of the real Codex holds
// them to what it sends.
export const CODEX_VERSION = "0.177.3";

const [TEXT, NUMBER, FLAG] = [{ type: "string" }, { type: "number" }, { type: "boolean" }];
const OUTPUT = { max_output_tokens: NUMBER, yield_time_ms: NUMBER };

function tool(name: string, required: string, properties: object): object {
  const parameters = { type: "object", properties, required: [required], additionalProperties: false };
  return { type: "function", name, parameters };
}

export const CODEX_TOOLS: readonly object[] = [
  tool("exec_command", "cmd", {
    cmd: TEXT,
    justification: TEXT,
    login: FLAG,
    prefix_rule: { type: "array", items: TEXT },
    sandbox_permissions: { type: "string", enum: ["use_default", "require_escalated"] },
    shell: TEXT,
    tty: FLAG,
    workdir: TEXT,
    ...OUTPUT,
  }),
  tool("write_stdin", "session_id", { session_id: NUMBER, chars: TEXT, ...OUTPUT }),
  tool("view_image", "path", { path: TEXT }),
  { type: "custom", name: "apply_patch" },
];
