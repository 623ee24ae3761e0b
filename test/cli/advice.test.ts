import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { resolveOptions } from "../../src/options.js";
import { CLEAN, called, jsonl, LEAK, replaying, request, user } from "./replay-support.js";
import { run } from "./support.js";

const { counts, file, report } = replaying();
const BASE = {
  version: 1,
  time: "2026-09-01T00:00:00Z",
  model: "m",
  tool: "t",
  rules: [],
  issues: [],
  fingerprint: "f",
};
const times = (count, event) => Array(count).fill({ ...BASE, ...event });
const adviceOf = async (events) => JSON.parse((await run("stats", "--json", file(jsonl(events)))).out).advice;
const PRINTED = { outcome: "ignored", reason: "not-enabled", grammar: "hermes" };
const ASKED = { outcome: "asked", reason: "lost-call", result: "call" };
const KEY = { code: "unknown-key", path: "edits[].before" };

const PATTERNS = [
  ['promptedTools: "always"', { outcome: "recovered", grammar: "hermes" }, []],
  ['promptedTools: "always"', { outcome: "adapted", reason: "prompted" }, times(9, { outcome: "clean" })],
  ['leakedCalls: "recover"', PRINTED, [...times(1, { outcome: "clean" }), ...times(3, ASKED)]],
  ['toolEffects: { "get-it": "read" }', { outcome: "declined", tool: "get-it", effect: "write" }, []],
  ['toolEffects: { t: "write" }', { outcome: "declined", effect: "destroy" }, []],
  [
    'toolAliases: { t: { old: ["before"] } }',
    { outcome: "declined", issues: [KEY, { code: "missing", path: "edits[].old" }] },
    [],
  ],
  [
    'toolAliases: { t: { FIELD: ["before"] } }',
    { outcome: "repaired", issues: [KEY, { code: "missing", path: "path" }] },
    [],
  ],
  ['nameAliases: { TOOL: ["t"] }', { outcome: "declined", issues: [{ code: "unknown-tool" }] }, []],
  ['askAgain: "on-lost-call"', { outcome: "ignored", reason: "in-reasoning" }, []],
  ['askAgain: "on-error"', { ...ASKED, result: "failed" }, []],
];

it.each(PATTERNS)("advises %s for a pattern, and not for two events", async (option, event, others) => {
  const advice = await adviceOf([...times(3, event), ...others]);
  expect(advice.map((line) => line.slice(-option.length))).toEqual([option]);
  expect(() => resolveOptions(new Function(`return { ${option} }`)())).not.toThrow();
  expect(await adviceOf([...times(2, event), ...others])).toEqual([]);
});

it("ends with the three weightiest lines, in text and on the dashboard", async () => {
  const events = [
    ...times(9, { outcome: "loop" }),
    ...[3, 5, 7].flatMap((at) => times(at + 1, { ...PATTERNS[at][1], tool: "<b>\u001b" })),
  ];
  const [log, page] = [file(jsonl(events)), file(undefined, ".html")];
  const { out } = await run("stats", log);
  expect(out).toMatch(/\n\nWhat to do next\n.*isLooping\(\)]\n.*nameAliases.*\n.*toolAliases.*\n$/);
  await run("stats", log, "--html", page);
  expect(readFileSync(page, "utf8")).toContain("nameAliases: { TOOL: [&#34;&#60;b&#62;");
  expect(out).not.toContain("\u001b");
});

it("prints nothing when there is nothing to advise", async () => {
  const log = file(jsonl([...times(9, { outcome: "clean" }), ...times(9, { outcome: "repaired", rules: ["alias"] })]));
  expect((await run("stats", log)).out).not.toContain("What to do next");
  expect((await run("replay", file(jsonl([request([called("a", CLEAN)])])))).out).toMatch(/would change.\n$/);
});

it("advises an alias in replay that would repair those calls", async () => {
  const records = [1, 2, 3].map((at) => request([user(`${at}`), called("a", { whereabouts: "a" })]));
  expect(await counts(records)).toEqual({ declined: 3 });
  expect((await run("replay", file(jsonl(records)))).out).toMatch(
    /toolAliases: { read_file: { path: \["whereabouts"] } }\n$/,
  );
});

it("advises the prompted form in replay for a model that only prints its calls", async () => {
  const records = [1, 2, 3].map((at) => request([user(`${at}`), { role: "assistant", content: LEAK }]));
  expect((await report(records)).advice).toEqual([expect.stringMatching(/^All 3 .* of m .*promptedTools: "always"$/)]);
});
