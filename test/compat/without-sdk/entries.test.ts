import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { createCallRepair, createScanner } from "ai-sdk-tool-repair/core";
import { createRepairFetch } from "ai-sdk-tool-repair/fetch";
import { scriptedFetch } from "../../../examples/support/scripted-server.js";

const PACKAGE = "node_modules/ai-sdk-tool-repair";
const manifest = JSON.parse(readFileSync(`${PACKAGE}/package.json`, "utf8"));

const schema = { type: "object", properties: { path: { type: "string" } }, required: ["path"] };
const tools = [{ name: "read_file", inputSchema: schema }];
const FAULTY = "{'file_path': 'a.txt',}";
const REPAIRED = '{"path":"a.txt"}';

const command = (args: string[], input?: string): string =>
  execFileSync(process.execPath, ["node_modules/.bin/tool-repair", ...args], { input, encoding: "utf8" });

test("/core repairs a call and finds one in text", () => {
  const verdict = createCallRepair()({ toolName: "read_file", input: FAULTY }, { tools });
  assert.equal(verdict.calls[0].input, REPAIRED);

  const scanner = createScanner({ tools });
  scanner.push(`<tool_call>{"name":"read_file","arguments":${REPAIRED}}</tool_call>`);
  assert.equal(scanner.end().calls[0].input, REPAIRED);
});

test("/fetch repairs a response", async () => {
  const { fetch } = scriptedFetch([{ calls: [{ name: "read_file", input: FAULTY }] }]);
  const response = await createRepairFetch({ fetch })("http://127.0.0.1/v1/chat/completions", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({
      model: "small-model",
      messages: [{ role: "user", content: "Go." }],
      tools: [{ type: "function", function: { name: "read_file", parameters: schema } }],
    }),
  });
  assert.equal((await response.json()).choices[0].message.tool_calls[0].function.arguments, REPAIRED);
});

test("the command explains a repair", () => {
  writeFileSync("tools.json", JSON.stringify(tools));
  const output = command(["explain", "--tools", "tools.json", "--tool", "read_file", "--json"], FAULTY);
  assert.equal(JSON.parse(output).calls[0].input, REPAIRED);
});

test("the command is executable, and its help loads every subcommand", () => {
  const help = execFileSync("node_modules/.bin/tool-repair", ["--help"], { encoding: "utf8" });
  for (const name of ["stats", "explain", "proxy", "hook"]) assert.match(help, new RegExp(`^ +${name} `, "m"));
  assert.equal(command(["--version"]).trim(), manifest.version);
});

test("every entry but the main one loads", async () => {
  const entries = Object.keys(manifest.exports).filter((entry) => entry !== "." && !entry.endsWith(".json"));
  for (const entry of entries) assert.notDeepEqual(Object.keys(await import(manifest.name + entry.slice(1))), []);
});

test("the files that hosts load by path are shipped", () => {
  for (const path of [...manifest.pi.extensions, manifest.dsh.bundle.patch, "skills/tool-repair/SKILL.md"])
    assert(existsSync(`${PACKAGE}/${path}`), path);
});
