// Writes this version's folder: what it stores, and what it makes of that. Run it after a build, at a release.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { Output } from "ai";
import { z } from "zod";
import { withoutTools } from "../../examples/support/scripted-server.js";
import { savePreference } from "../../src/hosts/pi/settings-file.js";
import { readRepair } from "../../src/index.js";
import { fileLog } from "../../src/node/index.js";
import { call, DONE, runAgent } from "../support/agent.js";

const { version } = JSON.parse(readFileSync("package.json", "utf8"));
const folder = `test/stored/${version}`;
// It throws if the folder is there, since a release's files are never written twice.
mkdirSync(folder);

const read = (input) => call("read", input);
const hermes = (path) => `<tool_call>{"name":"read","arguments":{"path":"${path}"}}</tool_call>`;
const envelope = (input) => ({ text: JSON.stringify({ calls: [{ tool: "read", arguments: input }] }) });

const CONVERSATIONS = [
  {
    options: { strict: true, leakedCalls: "recover" },
    script: [
      read({ path: "a.txt" }),
      read({ file_path: "b.txt", limit: "5" }),
      { text: hermes("größe.txt") },
      read({ path: "c.txt", force: true }),
      read('{"path":"d.t'),
    ],
  },
  {
    options: { tags: { team: "docs", beta: true } },
    script: [read({ limit: 5 }), read('{"path":"a.txt"}{"path":"b.txt"}'), { rejected: hermes("e.txt") }],
  },
  {
    options: { leakedCalls: "recover", replayRecovered: "text", toolEffects: { read: "write" } },
    script: [read('{"path":"a.txt"}{"path":"b.txt"}'), { text: hermes("f.txt") }],
  },
  { script: [{ finish: "tool_calls" }, read({ path: "g.txt" }), { text: hermes("h.txt") }, read({ path: "h.txt" })] },
  { script: [read({ path: "i.txt" }), read({ path: "i.txt" }), read({ path: "i.txt" })] },
  { script: [{ text: hermes("j.txt") }, { text: hermes("j.txt") }, envelope({ path: "j.txt", limit: "5" })] },
  { script: [envelope({ path: "k.txt" })], serve: withoutTools },
];

const log = fileLog(`${folder}/log.jsonl`);
const writes = [];
const logged = (options) => ({ reportClean: true, onRepair: (event) => void writes.push(log(event)), ...options });
const user = (content) => ({ role: "user", content });
const saveJson = (name, value) => writeFileSync(`${folder}/${name}`, `${JSON.stringify(value, null, 2)}\n`);

const conversations = [];
for (const { options, script, serve = (replies) => replies } of CONVERSATIONS) {
  const messages = [user("Read the files.")];
  const settings = { options: logged(options), messages, stopWhen: () => false };
  const { result } = await runAgent("generate", serve([...script, DONE]), settings);
  conversations.push(JSON.stringify([...messages, ...result.responseMessages, user("Go on.")]));
}
writeFileSync(`${folder}/messages.jsonl`, `${conversations.join("\n")}\n`);

const readBack = [];
for (const messages of conversations.map((line) => JSON.parse(line))) {
  const calls = messages.flatMap(({ content }) => content).filter(({ type }) => type === "tool-call");
  const { requests } = await runAgent("generate", [DONE], { messages });
  readBack.push({ repairs: calls.map((part) => readRepair(part) ?? null), request: requests[0].messages });
}
saveJson("messages.read.json", readBack);

await runAgent("generate", [read({ file_path: "a.txt" }), DONE], { options: logged({ observe: true }) });
await runAgent("generate", [{ text: 'Here is the JSON: {"count": "5"}' }], {
  options: logged({}),
  output: Output.object({ schema: z.object({ count: z.number() }) }),
});

const SETTINGS = { leakedCalls: "ask", askAgain: "on-no-call", strict: false, showNotes: true, log: "repairs.jsonl" };
for (const [name, value] of Object.entries(SETTINGS)) savePreference(`${folder}/tool-repair.json`, name, value);

await Promise.all(writes);
const stats = execFileSync(process.execPath, ["dist/cli/bin.js", "stats", "--json", `${folder}/log.jsonl`]);
writeFileSync(`${folder}/log.read.json`, stats);
