import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import {
  CLEAN,
  called,
  completion,
  FAULTY,
  HOPELESS,
  jsonl,
  LEAK,
  replaying,
  request,
  result,
  tools,
  user,
} from "./replay-support.js";
import { ENCODINGS, inRepository, run, TOOLS } from "./support.js";

const { file, counts, report } = replaying();
const SAMPLE = inRepository("examples/saved-requests.jsonl");
const RANDOM = "call_Xk29fLq0aZ7mPw3v";
const ONE = JSON.stringify(request([user(), called("c", FAULTY)]));
const OTHER = JSON.stringify(request([user("Else."), called("c", CLEAN)]));

describe("each call counts once", () => {
  const logged = (messages, message, id?) => ({ request: request(messages), response: completion(message, id) });
  const [first, second] = [called("call_0", FAULTY), called("call_0", CLEAN)];
  const history = [user(), first, result("call_0")];
  const log = [logged([user()], first, "r1"), logged(history, second, "r2"), request([...history, second])];
  const system = (content) => ({ role: "system", content });
  const spaced = JSON.stringify({ limit: "5", path: "b" }, null, 1);

  it.each([
    ["in a log of requests and responses", log, { repaired: 1, clean: 1 }],
    ["in reverse", log.toReversed(), { repaired: 1, clean: 1 }],
    ["in a log that was copied", [...log, ...log], { repaired: 1, clean: 1 }],
    [
      "when the client writes the arguments anew",
      [log[0], request([user(), called("call_0", spaced)])],
      { repaired: 1 },
    ],
    ["when the client empties them", [log[0], request([user(), called("call_0", {})])], { repaired: 1 }],
    [
      "when the system prompt and old results change",
      [
        request([system("09:00"), ...history, second]),
        request([system("09:01"), ...history.with(2, result("call_0", "…")), second]),
      ],
      { repaired: 1, clean: 1 },
    ],
    [
      "when the history before a random id is dropped",
      [request([user(), called(RANDOM, FAULTY)]), request([user("A summary."), called(RANDOM, FAULTY)])],
      { repaired: 1 },
    ],
  ])("%s", async (_, records, expected) => expect(await counts(records)).toEqual(expected));

  it("when it was printed as text", async () => {
    const said = { role: "assistant", content: LEAK };
    const { summary, lostTurns } = await report([logged([user()], said), request([user(), said, user()])]);
    expect([summary.printed, lostTurns]).toMatchObject([[{ count: 1 }], 1]);
  });

  it.each(["call_0", "functions.read_file:0", "call_00000001", "toolcall_1", ""])(
    "and the id %j names another call in another conversation",
    async (id) => {
      const records = ["One.", "Two."].map((text) => request([user(text), called(id, FAULTY)]));
      expect(await counts(records)).toEqual({ repaired: 2 });
    },
  );

  it.each([
    ["a model makes it again", [request([...history, first, result("call_0")])]],
    ["two models make it", [request(history), request(history, { model: "other" })]],
    ["two responses hold it", [logged([user()], first, "r1"), logged([user()], first, "r2"), request(history)]],
    ["one reply has it twice", [request([{ ...first, tool_calls: [...first.tool_calls, ...first.tool_calls] }])]],
  ])("but the same call counts twice when %s", async (_, records) => {
    expect(await counts(records)).toEqual({ repaired: 2 });
  });
});

describe("valid calls that would change", () => {
  const parameters = { type: "object", properties: { dryRun: { type: "boolean" } } };
  const offered = [...tools, { type: "function", function: { name: "deploy", parameters } }];
  const making = (...calls) => request([user(), ...calls], { tools: offered });

  it("are all listed, and faulty ones are not", async () => {
    const valid = Array.from({ length: 30 }, (_, at) => called(`call_${at}`, { dry_run: true }, "deploy"));
    const records = [making(called("a", FAULTY), called("b", CLEAN, "ReadFile")), making(...valid)];
    const { validChanges, summary } = await report(records);
    expect([summary.total.repaired, validChanges.length]).toEqual([32, 30]);
    expect(validChanges[29]).toMatchObject({ line: 2, toolCallId: "call_29", tool: "deploy", rules: ["key-spelling"] });
    const { out } = await run("replay", file(jsonl(records)));
    expect(out).toMatch(
      /Valid calls that would change: 30.*call_29.*before +deploy {"dry_run":true}\n +after +deploy {"dryRun":true}/s,
    );
  });

  it("don't include one with an extra key that its schema allows, which runs", async () => {
    const records = [making(called("a", { region: "eu" }, "deploy"), called("b", { ...CLEAN, region: "eu" }))];
    expect(await counts(records)).toEqual({ clean: 1, declined: 1 });
    expect(await report(records)).toMatchObject({ runAsSent: 1, validChanges: [] });
  });

  it("include one that --strict would stop", async () => {
    const records = [making(called("a", { region: "eu" }, "deploy"))];
    expect((await report(records)).validChanges).toEqual([]);
    expect((await report(records, "--strict")).validChanges).toMatchObject([{ outcome: "refused" }]);
  });
});

it.each([
  [["--disable-rules", "number-text,quoted-scalar,stringified"], { declined: 1 }],
  [["--exempt-tools", "read_file"], {}],
])("takes the proxy's flags: %j", async (flags, expected) => expect(await counts(ONE, ...flags)).toEqual(expected));

it("takes --model only for a conversation that names none", async () => {
  const { summary } = await report(`${ONE}\n${JSON.stringify([called("d", CLEAN)])}`, "--tools", TOOLS, "--model", "x");
  expect(summary.models.map(({ name }) => name)).toEqual(["m", "x"]);
});

it.each([
  ["Give the schemas with --tools", [called("a", CLEAN)]],
  ["No call was found", [{ role: "assistant", content: [{ toolUse: { name: "read_file" } }] }]],
  ["Add --leaked-calls recover", request([{ role: "assistant", content: LEAK }])],
])("says what the figures leave out: %s", async (message, saved) => {
  const path = file(JSON.stringify(saved));
  expect((await run("replay", path)).out).toContain(message);
  expect((await run("replay", path, "--json")).err).toContain(message);
});

describe("values", () => {
  const secret = "s3cret\u001b[2J\u009b\u202e";
  const path = file(
    `${jsonl([
      request([
        user(secret),
        called("a", { path: secret, limit: "5" }),
        called("b", { ...HOPELESS, [secret]: secret }),
        called(secret, { path: "a" }, `do ${secret}`),
        { role: "assistant", content: `${secret}\n${LEAK.replace('"c"', '"s3cret"')}` },
      ]),
      [called("d", {}, `do ${secret}`)],
    ])}{"a": s3cret}\n`,
  );

  it("are in the terminal's examples, with no control characters", async () => {
    const { out } = await run("replay", path);
    expect(out).toContain("s3cret\\u001b[2J\\u009b\\u202e");
    expect(out.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
  });

  it("are in neither the JSON, the dashboard nor a warning", async () => {
    const page = file(undefined, ".html");
    const { out, err } = await run("replay", path, "--json", "--html", page, "--leaked-calls", "recover");
    const source = readFileSync(page, "utf8");
    expect(JSON.parse(out).summary.total).toMatchObject({ repaired: 1, declined: 2, recovered: 1 });
    expect(source).toContain("By model");
    expect(out + err + source).not.toMatch(/s3cret|NaN%|undefined|reportClean/);
  });

  it("are shown where a long call changes", async () => {
    const long = JSON.stringify({ path: "x".repeat(5000), limit: "5" }, null, 1);
    const { out } = await run("replay", file(jsonl([request([called("a", long)])])));
    expect(out).toMatch(/before +…x+",.*"limit": "5".*\n +after +…x+","limit":5}/);
  });
});

describe("files", () => {
  it.each(Object.entries(ENCODINGS))("read the same with %s", async (_, encode) => {
    const pretty = [ONE, OTHER].map((line) => JSON.stringify(JSON.parse(line), null, 2)).join("\n");
    for (const text of [`${ONE}\n${OTHER}\n`, pretty])
      expect(await counts(encode(text))).toEqual({ repaired: 1, clean: 1 });
  });

  it.each([
    ['{"model":"m","mess', "is cut off"],
    ['{"model":"m",', "is cut off"],
    ["INFO listening", "is not JSON"],
    ["{'model': 'm'}", "is not valid JSON"],
    ['{"level":"info"}', "holds no conversation"],
    ["null", "holds no conversation"],
    [
      `{"messages":[{"role":"user","content":${"[".repeat(50_000)}${"]".repeat(50_000)}},{"role":"assistant"}]}`,
      "is nested too deeply",
    ],
  ])("go on past bad line %#, and name it", async (bad, fault) => {
    const lines = [ONE, OTHER];
    for (const at of [0, 1, 2]) {
      const { code, out, err } = await run("replay", "--json", file(lines.toSpliced(at, 0, bad).join("\n")));
      expect([code, JSON.parse(out).summary.total.calls, JSON.parse(out).badLines.count]).toEqual([0, 2, 1]);
      expect(err).toContain(`line ${at + 1} ${fault}`);
    }
  });

  it("are found in a folder, beside others", async () => {
    const folder = file();
    const contents = {
      "a.jsonl": ONE,
      "old/b.json.1": OTHER,
      "tools.json": JSON.stringify(tools),
      "package.json": "{}",
      "notes.md": "# Notes",
      "node_modules/c.json": ONE.replace("Go.", "Stop."),
    };
    for (const [name, content] of Object.entries(contents)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), content);
    }
    const { code, out } = await run(
      "replay",
      folder,
      join(folder, "a.jsonl"),
      "--json",
      "--tools",
      join(folder, "tools.json"),
    );
    expect([code, JSON.parse(out).summary.total.calls]).toEqual([0, 2]);
    expect(JSON.parse(out).files).toEqual({
      read: 2,
      passedOver: 1,
      skipped: [{ file: join(folder, "package.json"), cause: expect.any(String) }],
    });
  });

  it("are still replayed when another that was named can't be", async () => {
    const { code, out, err } = await run("replay", file(), file(ONE));
    expect([code, out, err]).toEqual([
      2,
      expect.stringContaining("Checked 1 call in 1 file"),
      expect.stringContaining("no such file"),
    ]);
  });

  it.each([
    ["no such file", [file()]],
    ["it holds no messages", [file("")]],
    ["must be uncompressed", [file(gzipSync(ONE))]],
    ["UTF-16 with its byte-order mark", [file(Buffer.from(ONE, "utf16le"))]],
    ["line 1 is not JSON", [file("model,calls\nm,1\n")]],
    ["line 1 is cut off", [file('{\n  "messages": [\n')]],
    ["line 3 is not valid JSON", [file('{\n  "messages": [],\n}')]],
    ["holds no conversation", [TOOLS]],
    ["no .json", [inRepository("docs")]],
    ["ending in .html", ["--html", SAMPLE, SAMPLE]],
    ["Can't write", [SAMPLE, "--html", `${file()}/page.html`]],
    ["both be standard input", ["--tools", "-", "-"]],
    ["--leaked-calls takes", [SAMPLE, "--leaked-calls", "yes"]],
  ])("a mistake says: %s", async (message, args) => {
    expect(await run("replay", ...args)).toEqual({ code: 2, out: "", err: expect.stringContaining(message) });
  });
});

it.each([true, false])("shows progress only on a terminal: %s", async (isTerminal) => {
  const { isTTY } = process.stderr;
  const write = vi.spyOn(process.stderr, "write").mockImplementation(() => true);
  onTestFinished(() => {
    process.stderr.isTTY = isTTY;
    write.mockRestore();
    vi.unstubAllEnvs();
  });
  process.stderr.isTTY = isTerminal;
  vi.stubEnv("TERM", "xterm");
  await run("replay", SAMPLE);
  const written = write.mock.calls.map(([text]) => text);
  if (!isTerminal) expect(written).toEqual([]);
  else
    expect([written[0], written.at(-1)]).toEqual([expect.stringContaining("line 1 of saved-requests"), "\r\u001b[K"]);
});

it("prints for the sample what its page shows", async () => {
  const { out } = await run("replay", SAMPLE);
  const shown = /^```text\n(.*?)^```/ms.exec(readFileSync(inRepository("docs/replay.md"), "utf8"))?.[1] ?? "none";
  for (const piece of shown.split("…\n"))
    expect(out.replaceAll(inRepository(""), "").replace(/ +/g, " ")).toContain(piece.replace(/ +/g, " "));
});
