// The faults that break Codex: namespaces, custom tools and whole numbers, and servers that know only functions.
import { describe, expect, test } from "vitest";
import { call, customCall, message } from "./server.js";
import { ADD_NOTE, fn, group, leak, MODES, PATCH, READ, resultFor, scripted, TOOLS, USER } from "./support.js";

const NOTE = { text: "tide" };
const NOTED = 'mcp__notes add_note {"text":"tide"}';
const DIFF = '*** Begin Patch\n+{"a": 5.0} <tool_call>\n*** End Patch\n';
const recover = { leakedCalls: "recover" };

describe.each(MODES)("$mode", ({ stream }) => {
  const ran = async (item, params = {}, options = {}) =>
    (await scripted([[item]], options).ask({ stream, ...params })).ran;

  describe("namespaces", () => {
    test.each([
      ["add_note", "mcp__notes"],
      ["mcp__notes.add_note"],
      ["mcp__notes__add_note"],
      ["mcp__notes/add_note"],
      ["mcp__notesadd_note"],
      ["notes.add_note"],
      ["functions.mcp__notes.add_note"],
      ["add_note"],
      ["add_note", "notes"],
      ["add_note", "functions"],
      ["add_note", "mcp__notes__"],
      ["mcp__notes.add_note", "mcp__notes"],
    ])("%s in %s comes back as the two fields", async (name, namespace?: string) => {
      expect(await ran(call(name, NOTE, namespace))).toEqual([NOTED]);
    });

    test.each(["mcp__notes.add_note", "mcp__notes__add_note", "add_note"])("a leaked %s does too", async (name) => {
      expect(await ran(message(leak(name, NOTE)), {}, recover)).toEqual([NOTED]);
    });

    test.each([["mcp__diary.add_note"], ["add_note", "mcp__diary"], ["read", "mcp__notes"], ["mcp__notes"]])(
      "%s in %s is no offered tool, and goes on as it came",
      async (name, namespace?: string) => {
        const input = name === "read" ? '{"path":"a"}' : '{"text":"tide"}';
        expect(await ran(call(name, input, namespace))).toEqual([[namespace, name, input].filter(Boolean).join(" ")]);
      },
    );

    test("a name that two namespaces hold needs its namespace", async () => {
      const tools = [...TOOLS, group("mcp__diary", ADD_NOTE)];
      expect(await ran(call("add_note", NOTE), { tools })).toEqual(['add_note {"text":"tide"}']);
      expect(await ran(message(leak("add_note", NOTE)), { tools }, recover)).toEqual([]);
      expect(await ran(call("mcp__notes.add_note", NOTE), { tools })).toEqual([NOTED]);
    });

    test("a function keeps its calls when a namespace's tool joins to its name", async () => {
      const tools = [...TOOLS, { ...ADD_NOTE, name: "mcp__notes__add_note" }];
      expect(await ran(call("mcp__notes__add_note", NOTE), { tools })).toEqual([
        'mcp__notes__add_note {"text":"tide"}',
      ]);
      expect(await ran(call("add_note", { Text: "tide" }, "mcp__notes"), { tools })).toEqual([NOTED]);
      expect(await ran(call("mcp__notes.add_note", NOTE), { tools })).toEqual(['mcp__notes.add_note {"text":"tide"}']);
    });

    test("a chat template's namespace comes off a function", async () => {
      expect(await ran(call("read", { path: "a" }, "functions"))).toEqual(['read {"path":"a"}']);
    });

    test("the tools that a search has loaded count", async () => {
      const found = { type: "tool_search_output", call_id: "s", tools: [group("mcp__notes", ADD_NOTE)] };
      const params = { tools: [{ type: "tool_search" }], input: [USER, found] };
      expect(await ran(call("mcp__notes.add_note", NOTE), params)).toEqual([NOTED]);
    });

    test("beside a search, a call is left alone only if nothing of its name is offered", async () => {
      const params = { tools: [{ type: "tool_search" }, ...TOOLS] };
      const sent = [
        call("lookup", NOTE, "mcp__diary"),
        call("Add_Note", NOTE, "mcp__notes"),
        call("add_note", NOTE, "notes"),
      ];
      const all = await Promise.all(sent.map((item) => ran(item, params, { strict: true })));
      expect(all.flat()).toEqual(['mcp__diary lookup {"text":"tide"}', NOTED, NOTED]);
    });

    test("strict refuses no tool that only the server may know", async () => {
      const params = { prompt: { id: "pmpt_1" } };
      expect(await ran(call("lookup", NOTE), params, { strict: true })).toEqual(['lookup {"text":"tide"}']);
    });

    test("the note tells the model of the two fields", async () => {
      const { ask, requests } = scripted([[call("mcp__notes.add_note", NOTE)]]);
      const { calls } = await ask({ stream });
      await ask({ stream, input: [USER, ...calls, resultFor(calls[0])] });
      expect(requests[1].input.at(-1).output).toContain('"add_note" in the namespace "mcp__notes"');
    });

    test("allowed_tools limits what text may run", async () => {
      const tool_choice = { type: "allowed_tools", mode: "auto", tools: [{ type: "function", name: "read" }] };
      expect(await ran(message(leak("add_note", NOTE)), { tool_choice }, recover)).toEqual([]);
      expect(await ran(message(leak("read", { path: "a" })), { tool_choice }, recover)).toHaveLength(1);
    });
  });

  describe("custom tools", () => {
    const PATCHED = [`apply_patch raw ${DIFF}`];

    test.each([
      call("apply_patch", { input: DIFF }),
      call("apply_patch", { patch: DIFF }),
      call("functions.apply_patch", { content: DIFF }),
      customCall("apply_patch", DIFF),
      customCall("functions.apply_patch", DIFF),
      message(leak("apply_patch", { input: DIFF })),
    ])("%# becomes a custom call with the same text", async (item) => {
      expect(await ran(item, {}, recover)).toEqual(PATCHED);
    });

    test.each(['{"input":"a","dry_run":true}', '{"input":5}', '{"input":"*** Begin', "{}"])(
      "a function call with %s stays one",
      async (input) => expect(await ran(call("apply_patch", input))).toEqual([`apply_patch ${input}`]),
    );

    test.each([customCall("edit", DIFF), call("edit", { input: DIFF })])(
      "nameAliases holds for a $type",
      async (item) => {
        expect(await ran(item, {}, { nameAliases: { apply_patch: ["edit"] } })).toEqual(PATCHED);
      },
    );

    test.each([{}, { strict: true }])("under %j, a custom call is never taken for a function's", async (options) => {
      const tools = [PATCH, { type: "function", name: "list", parameters: { type: "object" } }];
      expect(await ran(customCall("List", "x"), { tools }, options)).toEqual(["List raw x"]);
    });

    test("one in a namespace keeps both fields", async () => {
      const tools = [group("edits", PATCH)];
      expect(await ran(call("edits.apply_patch", { input: "x" }), { tools })).toEqual(["edits apply_patch raw x"]);
    });

    test("the result gets the note, and the call goes back as the client has it", async () => {
      const { ask, requests } = scripted([[call("apply_patch", { patch: DIFF })]]);
      const { calls } = await ask({ stream });
      await ask({ stream, input: [USER, ...calls, resultFor(calls[0])] });
      const sent = { ...calls[0], call_id: "call_0_0" };
      const noted = resultFor(sent, expect.stringMatching(/^<repair_note>.*as it was offered.*\nok$/s));
      expect(requests[1].input).toEqual([USER, sent, noted]);
    });

    test("the rule can be switched off", async () => {
      const options = { disableRules: ["custom-tool"] };
      expect(await ran(call("apply_patch", { input: "x" }), {}, options)).toEqual(['apply_patch {"input":"x"}']);
    });
  });

  test("a whole number loses its point under number too, and a string or a fraction never does", async () => {
    const tools = [fn("run", { cmd: { type: "string" }, wait: { type: "number" }, scale: { type: "number" } })];
    const sent = call("run", '{"cmd":"sleep 5.0","wait":5000.0,"scale":1.50}');
    expect(await ran(sent, { tools })).toEqual(['run {"cmd":"sleep 5.0","wait":5000,"scale":1.50}']);
  });

  describe("plainTools", () => {
    const plainTools = true;
    const LONG = "list_every_note_that_was_written_since_the_last_high_tide_came_in";

    test("offers nothing but functions, with distinct names that any server takes", async () => {
      const format = { type: "grammar", syntax: "lark", definition: "start: patch" };
      const tools = [
        READ,
        { ...PATCH, format },
        { ...ADD_NOTE, name: "mcp__notes__add_note" },
        group("mcp__notes", ADD_NOTE, fn(LONG, {}), fn(`${LONG}2`, {})),
        group("a.b", ADD_NOTE),
        group("a_b", ADD_NOTE),
      ];
      const { ask, requests } = scripted([[message("Hi.")]], { plainTools });
      await ask({ stream, tools });
      const offered = requests[0].tools;
      expect(offered[0]).toEqual(READ);
      expect(offered[1].description).toContain("start: patch");
      expect(new Set(offered.map(({ name }) => name)).size).toBe(8);
      for (const tool of offered)
        expect([tool.type, tool.name]).toEqual(["function", expect.stringMatching(/^[\w-]{1,64}$/)]);

      const inputs = [{ path: "a" }, { input: "x" }, NOTE, NOTE, {}, {}, NOTE, NOTE];
      const answering = scripted([offered.map(({ name }, at) => call(name, inputs[at]))], { plainTools });
      const { calls } = await answering.ask({ stream, tools });
      expect(calls.map(({ namespace = "", name }) => `${namespace} ${name}`)).toEqual([
        " read",
        " apply_patch",
        " mcp__notes__add_note",
        "mcp__notes add_note",
        `mcp__notes ${LONG}`,
        `mcp__notes ${LONG}2`,
        "a.b add_note",
        "a_b add_note",
      ]);
      expect(answering.repairs).toEqual([]);
    });

    test("translates the history, in a process that never saw it", async () => {
      const sent = [call("mcp__notes__add_note", NOTE), call("apply_patch", { input: DIFF })];
      const { calls, ran } = await scripted([sent], { plainTools }).ask({ stream });
      expect(ran).toEqual([NOTED, `apply_patch raw ${DIFF}`]);
      const { ask, requests } = scripted([[message("Done.")]], { plainTools });
      await ask({ stream, input: [USER, ...calls, ...calls.map((one) => resultFor(one))] });
      const results = calls.map(({ call_id }) => ({ type: "function_call_output", call_id, output: "ok" }));
      expect(requests[0].input).toMatchObject([USER, ...sent, ...results]);
      expect(JSON.stringify(requests[0])).not.toMatch(/"namespace"|custom/);
    });

    test("repairs the calls that it translates", async () => {
      const sent = [call("add_note", { Text: "tide" }), call("apply_patch", { patch: "x" })];
      expect((await scripted([sent], { plainTools }).ask({ stream })).ran).toEqual([NOTED, "apply_patch raw x"]);
    });

    test.each([
      [{ type: "custom", name: "apply_patch" }, "apply_patch"],
      [{ type: "function", name: "add_note" }, "mcp__notes__add_note"],
    ])("translates the choice %j", async (tool_choice, name) => {
      const { ask, requests } = scripted([[call("read", { path: "a" })]], { plainTools });
      await ask({ stream, tool_choice });
      await ask({ stream, tool_choice: { type: "allowed_tools", mode: "auto", tools: [tool_choice] } });
      expect(requests[0].tool_choice).toEqual({ type: "function", name });
      expect(requests[1].tool_choice.tools).toEqual([{ type: "function", name }]);
    });

    test.each([{}, { plainTools, observe: true }])("with %j the tools go as they are", async (options) => {
      const { ask, requests } = scripted([[message("Hi.")]], options);
      await ask({ stream });
      expect(requests[0].tools).toEqual(TOOLS);
    });
  });
});
