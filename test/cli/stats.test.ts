import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import type { StatsReport } from "../../src/cli/stats/report.js";
import { fileLog } from "../../src/node/index.js";
import { call, DONE, runAgent } from "../support/agent.js";
import { ENCODINGS, LOG_V1, run, scratch, TOOLS } from "./support.js";

const { folder, file } = scratch();
const STORED = readFileSync(LOG_V1, "utf8");
const BASE = {
  version: 1,
  time: "2026-09-01T00:00:00Z",
  model: "m",
  tool: "t",
  rules: [],
  issues: [],
  fingerprint: "f",
};
const logOf = (records: object[]): string =>
  file(records.map((own) => `${JSON.stringify({ ...BASE, ...own })}\n`).join(""));
const times = (count: number, make: (at: number) => object): object[] =>
  Array.from({ length: count }, (_, at) => make(at));
const report = async (...paths: string[]): Promise<StatsReport> =>
  JSON.parse((await run("stats", "--json", ...paths)).out);

// Users keep their logs. Add a fixture for a new version, and never change this one.
describe("a stored version 1 log", () => {
  it("is counted by model, tool, rule and grammar", async () => {
    const { applied, lines } = await report(LOG_V1);
    expect(lines).toEqual({ events: 17, unreadable: 0, laterVersion: 0 });
    const outcomes = { clean: 3, repaired: 2, recovered: 1, declined: 2, refused: 1, stripped: 1 };
    expect(applied).toMatchObject({
      total: { calls: 10, ...outcomes, repairRate: 0.3, unrepairedRate: 0.4 },
      models: [{ name: "model-a", calls: 10, otherEvents: { phantom: 1, debris: 1, copy: 1, limit: 1, error: 1 } }],
      tools: [
        { name: "read_file", calls: 7, repairRate: 2 / 7 },
        { name: "search", calls: 2, unrepairedRate: 1 },
        { name: "größe", calls: 1, repairRate: 1 },
      ],
      rules: [
        { name: "alias", calls: 2, rate: 0.2 },
        { name: "quotes", calls: 1, rate: 0.1 },
      ],
      grammars: [
        { name: "hermes", calls: 1 },
        { name: "kimi", calls: 1 },
      ],
      unrepaired: [
        { tool: "read_file", count: 2, description: "missing path", models: ["model-a"] },
        { tool: "search", count: 1, description: "wrong limit: expected integer, got string" },
      ],
    });
  });

  it("keeps observed events apart", async () => {
    expect((await report(LOG_V1)).observed?.total).toMatchObject({ calls: 2, repairRate: 0.5 });
    expect((await run("stats", LOG_V1)).out).toMatch(/Applied.*\n.*\n10 calls, 30.0%.*Observed.*\n2 calls, 50.0%/s);
  });

  it.each(Object.entries({ ...ENCODINGS, "blank lines": (text: string) => text.replaceAll("\n", "\n \n\n") }))(
    "reads the same with %s",
    async (_, encode) => expect(await report(file(encode(STORED)))).toEqual(await report(LOG_V1)),
  );

  it("adds files up, but reads one that is named twice once", async () => {
    expect((await report(LOG_V1, file(STORED), LOG_V1)).lines.events).toBe(34);
  });
});

it("counts adaptations, loops and the tokens of lost requests, in JSON, text and the dashboard", async () => {
  const path = file();
  const usage = { inputTokens: 1200, outputTokens: 7 };
  const events = [
    { outcome: "adapted", reason: "prompted" },
    { outcome: "adapted", reason: "prompted", result: "failed" },
    ...["begins", "goes-on", "goes-on"].map((reason) => ({ outcome: "loop", reason })),
    { outcome: "asked", reason: "lost-call", result: "call", usage },
    { outcome: "phantom", reason: "retried", usage },
  ];
  const log = fileLog(path);
  await Promise.all(events.map((event) => log({ ...BASE, ...event })));
  expect((await report(path)).applied).toMatchObject({
    total: { calls: 0 },
    adapted: [{ model: "m", reason: "prompted", count: 2, failed: 1 }],
    loops: [{ model: "m", tool: "t", count: 1 }],
    lostTokens: [{ model: "m", count: 2, inputTokens: 2400, outputTokens: 14 }],
  });
  expect((await run("stats", path)).out).toMatch(/m +2 +2,400 +14\n.*m +prompted +2 +1\n.*Loops\n.*m +t +1\n/s);
  const page = file(undefined, ".html");
  await run("stats", path, "--html", page);
  expect(readFileSync(page, "utf8")).toMatch(/>2<.*requests adapted.*>1<.*loops.*2,400.*did not help.*Loops/s);
});

describe("second chances, answers, effects and tags", () => {
  const path = logOf([
    { outcome: "clean", tags: { team: "a", beta: true } },
    { outcome: "recovered", grammar: "hermes", reason: "rejected", tags: { team: "a" } },
    ...["2026-09-03T00:00:00Z", "2026-09-02T00:00:00Z"].map((time, at) => {
      return { outcome: "declined", reason: "tool-effect", effect: "destroy", time, toolCallId: `id-${at}` };
    }),
    ...["call", "call", "answer", "failed"].map((result) => ({ outcome: "asked", reason: "rejected", result })),
    { outcome: "asked", reason: "required", observed: true },
    ...["in-reasoning", "in-reasoning", "rejected"].map((reason) => ({ outcome: "ignored", reason })),
    { outcome: "clean", answer: true },
    { outcome: "repaired", answer: true, rules: ["null-word"], reason: "rejected", tags: { team: "a" } },
    { outcome: "declined", answer: true, issues: [{ code: "missing", path: "city" }] },
    { outcome: "limit", answer: true, reason: "inputLength" },
  ]);

  it("are counted apart, and leave the rates of calls alone", async () => {
    const { applied, observed, lines } = await report(path);
    expect(lines.unreadable).toBe(0);
    expect(applied).toMatchObject({
      total: { calls: 4, repairRate: 0.25, unrepairedRate: 0.5 },
      models: [{ otherEvents: { asked: 4, ignored: 3, limit: 1 } }],
      rules: [],
      tags: [
        { name: "team=a", calls: 2, repairRate: 0.5 },
        { name: "beta=true", calls: 1 },
      ],
      unrepaired: [{ count: 2, description: "not repaired on a destroy tool", latest: { toolCallId: "id-0" } }],
      effects: [{ tool: "t", effect: "destroy", count: 2 }],
      asked: [{ model: "m", reason: "rejected", count: 4, call: 2, answer: 1, failed: 1 }],
      rejected: [{ model: "m", recovered: 2, asked: 4, passedOn: 1 }],
      ignored: [{ reason: "in-reasoning", count: 2 }],
      answers: [{ model: "m", count: 3, clean: 1, repaired: 1, declined: 1 }],
      answerFaults: [{ description: "missing city" }, { description: "(rejected); null-word" }],
    });
    expect(observed?.asked).toEqual([{ model: "m", reason: "required", count: 1, call: 0, answer: 0, failed: 0 }]);
  });

  it("have each of their tables in the terminal and in the dashboard", async () => {
    const page = file(undefined, ".html");
    await run("stats", path, "--html", page);
    const { out } = await run("stats", path);
    expect(out).toMatch(/^Second requests\n.*\nm +rejected +4 +2 +1 +1$/m);
    const titles = [...readFileSync(page, "utf8").matchAll(/<h3>([^<]*)<\/h3><div class="scroll"><table/g)];
    const inTerminal = out.split("\n\n").map((block) => block.trim().split("\n")[0]);
    expect(titles.map(([, title]) => title.replace("&#39;", "'")).sort()).toEqual(
      inTerminal.filter((title) => !/^(Applied|Observed):/.test(title)).sort(),
    );
  });

  it("reach the report from a real conversation, through the log", async () => {
    const log = file();
    const [write, written] = [fileLog(log), [] as unknown[]];
    const options = { onRepair: (event) => written.push(write(event)), tags: { team: "a" } };
    const whole = { rejected: '{"name":"read","arguments":{"path":"a"}}' };
    await runAgent("generate", [whole, { rejected: "No." }, call("read", { limit: 1 }), DONE], { options });
    await Promise.all(written);
    expect((await report(log)).applied).toMatchObject({
      tags: [{ name: "team=a", recovered: 1, declined: 1 }],
      asked: [{ reason: "rejected", call: 1 }],
      rejected: [{ recovered: 1, asked: 1 }],
      unrepaired: [{ latest: { toolCallId: "call_2_0", responseId: "reply_2", provider: "scripted.chat" } }],
    });
  });
});

describe("rates", () => {
  it("are not given without clean events", async () => {
    const { out } = await run("stats", logOf([{ outcome: "repaired", rules: ["alias"] }]));
    expect(out).toContain("reportClean");
    expect(out).not.toContain("%");
  });

  it("leave out a model that logs no clean calls", async () => {
    const path = logOf([{ outcome: "clean" }, { outcome: "repaired" }, { outcome: "repaired", model: "quiet" }]);
    expect((await report(path)).applied).toMatchObject({
      total: { calls: 3, repairRate: 0.5 },
      models: [{ repairRate: 0.5 }, { name: "quiet", repairRate: null }],
      notices: [expect.stringContaining("leave out quiet")],
    });
  });

  it("are given by period in any order of lines, except where clean calls were not logged", async () => {
    const on = (day: number, outcome: string): object => ({ outcome, time: `2026-09-${day}T12:00:00+02:00` });
    const path = logOf([
      on(30, "clean"),
      on(30, "repaired"),
      ...times(20, () => on(10, "repaired")),
      on(20, "clean"),
      on(25, "repaired"),
    ]);
    const { applied } = await report(path);
    expect(applied?.models[0].periods.map(({ start, repairRate }) => [start, repairRate])).toEqual([
      ["2026-09-10T00:00:00.000Z", null],
      ["2026-09-20T00:00:00.000Z", 0],
      ["2026-09-25T00:00:00.000Z", 1],
      ["2026-09-30T00:00:00.000Z", 0.5],
    ]);
    expect(applied?.notices).toEqual([expect.stringContaining("too high")]);
  });
});

describe("lines that can't be read", () => {
  it.each([
    ["a torn line", '{"version":1,"ti', "line 18 of"],
    ["an enormous line", `{"model":"${"x".repeat(1_000_000)}"}`, "not a whole JSON object"],
    ["a time with no zone", JSON.stringify({ ...BASE, outcome: "clean", time: "2026-09-01T00:00:00" }), '"time"'],
    ["an unknown outcome", JSON.stringify({ ...BASE, outcome: "constructor" }), '"outcome"'],
    ["a later version", '{"version":2}', "later log version skipped: 1"],
  ])("%s is counted and skipped", async (_, line, message) => {
    const { code, out, err } = await run("stats", "--json", file(`${STORED}${line}\n${STORED}`));
    const { events, unreadable, laterVersion } = JSON.parse(out).lines;
    expect([code, events, unreadable + laterVersion]).toEqual([0, 34, 1]);
    expect(err).toContain(message);
  });

  it.each(["", '{"version":1,"ti'])("a log of only %j has no events", async (text) => {
    expect(await run("stats", file(text))).toMatchObject({ code: 0, out: "No events.\n" });
  });

  it.each([
    ["Expected a log from fileLog", [TOOLS]],
    ["no such file", [file()]],
    ["it is a folder", [folder]],
    ["must be uncompressed", [file(gzipSync(STORED))]],
    ["at least one log", []],
    ["ending in .html", ["--html", file(STORED), LOG_V1]],
    ["Can't write", [LOG_V1, "--html", `${file()}/report.html`]],
  ])("a mistake says: %s", async (message, args) => {
    expect(await run("stats", ...args)).toEqual({ code: 2, out: "", err: expect.stringContaining(message) });
  });
});

it("caps its tables, keeps the totals, and still finds a common fault that comes late", async () => {
  const rare = times(6000, (at) => ({
    outcome: "declined",
    model: `m${at}`,
    tool: `t${at}`,
    rules: [`r${at}`],
    fingerprint: `${at}`,
  }));
  const { applied } = await report(logOf([...rare, ...times(9, () => ({ outcome: "declined", fingerprint: "late" }))]));
  expect(applied?.total.calls).toBe(6009);
  expect([applied?.models.length, applied?.tools.length, applied?.rules.length]).toEqual([201, 1001, 201]);
  expect(applied?.unrepaired[0]).toMatchObject({ fingerprint: "late", count: 9 });
  expect(applied?.notices.join()).toMatch(/over 200 models.*over 1000 tools.*over 200 rules.*different faults/);
});

describe("names stay text", () => {
  const name = '</title><script>"\u001b[2J\u009b\u202e\n';
  const fault = { model: name, tool: name, rules: [name], grammar: name, fingerprint: name, issues: [{ path: name }] };
  const path = logOf([
    { ...fault, outcome: "clean" },
    { ...fault, outcome: "declined" },
    { outcome: "declined", model: `${name}2`, effect: name, toolCallId: name, tags: { [name]: name } },
    ...["asked", "ignored"].map((outcome) => ({ outcome, model: name, reason: name })),
    { ...fault, outcome: "declined", answer: true },
  ]);

  it.each([[[]], [["--json"]]])("in the terminal, with %j", async (flags) => {
    const { out } = await run("stats", path, ...flags);
    expect(out).toContain("\\u001b[2J\\u009b\\u202e");
    expect(out.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
  });

  it("in JSON, exactly", async () => expect((await report(path)).applied?.models[0].name).toBe(name));

  it("in the dashboard, which loads nothing", async () => {
    const page = file(undefined, ".html");
    await run("stats", path, "--html", page);
    const source = readFileSync(page, "utf8");
    expect(source).toContain("&#60;script&#62;&#34;");
    expect(source).toContain("0.0% of 2 calls</title>");
    expect(source).not.toMatch(/<script|src=|href=|url\(|NaN|undefined/);
  });
});
