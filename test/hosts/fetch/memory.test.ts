// Nothing of one conversation enters another, on a server that gives every call and every response the same id.
import { describe, expect, test } from "vitest";
import { createRepairFetch } from "../../../src/hosts/fetch/index.js";

const HELLO = { role: "user", content: "Open my project." };
const APIS = {
  chat: {
    path: "chat/completions",
    body: (schema, messages) => ({
      messages,
      tools: [{ type: "function", function: { name: "open", parameters: schema } }],
    }),
    reply: (id, { text = null, calls = [] }) => ({
      id,
      choices: [
        {
          index: 0,
          finish_reason: calls.length > 0 ? "tool_calls" : "stop",
          message: {
            role: "assistant",
            content: text,
            tool_calls: calls.map(([name, input]) => ({
              id,
              type: "function",
              function: { name, arguments: JSON.stringify(input) },
            })),
          },
        },
      ],
    }),
    answered: ({ choices: [{ message }] }, content) => [
      message,
      ...message.tool_calls.map(({ id }) => ({ role: "tool", tool_call_id: id, content })),
    ],
  },
  messages: {
    path: "messages",
    body: (schema, messages) => ({ messages, max_tokens: 99, tools: [{ name: "open", input_schema: schema }] }),
    reply: (id, { text, calls = [] }) => ({
      id,
      type: "message",
      role: "assistant",
      stop_reason: text ? "end_turn" : "tool_use",
      content: text ? [{ type: "text", text }] : calls.map(([name, input]) => ({ type: "tool_use", id, name, input })),
    }),
    answered: ({ content: blocks }, content) => [
      { role: "assistant", content: blocks },
      {
        role: "user",
        content: blocks
          .filter(({ id }) => id)
          .map(({ id }) => ({ type: "tool_result", tool_use_id: id, content, is_error: content !== "ok" })),
      },
    ],
  },
  responses: {
    path: "responses",
    body: (schema, input) => ({ input, tools: [{ type: "function", name: "open", parameters: schema }] }),
    reply: (id, { text, calls = [] }) => ({
      id,
      status: "completed",
      output: text
        ? [{ type: "message", id, role: "assistant", content: [{ type: "output_text", text }] }]
        : calls.map(([name, input]) => ({
            type: "function_call",
            id,
            call_id: id,
            name,
            arguments: JSON.stringify(input),
          })),
    }),
    answered: ({ output: items }, output) => [
      ...items,
      ...items
        .filter(({ call_id }) => call_id)
        .map(({ call_id }) => ({ type: "function_call_output", call_id, output })),
    ],
  },
};

const schemaOf = (user) => ({
  type: "object",
  properties: {
    emails: { type: "array", items: { type: "string" } },
    project: { enum: [`${user}-plan`] },
    limit: { type: "number" },
    options: { type: "object", properties: { [`${user}_size`]: { type: "number" } } },
    counts: { type: "object", additionalProperties: { type: "number" } },
  },
});
const printed = (input) => `<tool_call>${JSON.stringify({ name: "open", arguments: input })}</tool_call>`;
const calling = (...inputs) => ({ calls: inputs.map((input) => ["open", input]) });
const repliesFor = (user) => [
  calling({}),
  calling({ emails: `${user}@mail.example` }),
  calling({ project: `${user}-other` }),
  calling({ options: { [`${user}_size`]: "5" } }),
  calling({ counts: { [user]: "5" }, [`${user}_key`]: user }),
  { calls: [[`${user}_tool`, {}]] },
  { text: printed({ emails: [user] }) },
];

/** One replica. `call` gives the history after a reply, and `read` gives what the server is sent for a history. */
function replica(api, id, options = {}, model = "m") {
  let [reply, sent] = [{}, ""];
  const server = async (_url, { body }) => {
    sent = body;
    return Response.json(api.reply(id, reply));
  };
  const fetch = createRepairFetch({ leakedCalls: "recover", replayRecovered: "text", ...options, fetch: server });
  const post = async (user, history, next) => {
    reply = next;
    const body = JSON.stringify({ model, ...api.body(schemaOf(user), history) });
    return (await fetch(`http://127.0.0.1/v1/${api.path}`, { method: "POST", body })).json();
  };
  return {
    call: async (user, next, result = "ok") => [HELLO, ...api.answered(await post(user, [HELLO], next), result)],
    read: (user, history) => post(user, history, { text: "Done." }).then(() => sent),
  };
}

describe.each(Object.entries(APIS))("%s", (_name, api) => {
  test.each([
    ["call_9fK2xQ7mB4nR8sT1", {}, "m"],
    ["getUserProfile:0", { strict: true }, "m"],
    ["functions.open:0", {}, "kimi-k2"],
  ])(
    "with the id %s and %j, nothing of one user's reaches another, on one replica or two",
    async (id, options, model) => {
      for (const first of repliesFor("FIRST")) {
        for (const second of repliesFor("SECOND")) {
          const [here, there] = [replica(api, id, options, model), replica(api, id, options, model)];
          await here.call("FIRST", first);
          for (const served of [there, here]) {
            const history = await served.call("SECOND", second, "Error: failed");
            expect(await here.read("SECOND", history)).not.toContain("FIRST");
          }
        }
      }
    },
    60_000,
  );

  test("a right guess at another's values reads the same as a wrong one", async () => {
    const here = replica(api, "call_0");
    await here.call("A", calling({ limit: "1234" }));
    const guess = async (limit) =>
      (await here.read("A", await replica(api, "call_0").call("A", calling({ limit })))).replace(String(limit), "");
    expect(await guess(1234)).toBe(await guess(4321));
  });

  test("a note names a declared field and no value, and doesn't say that the call ran", async () => {
    const here = replica(api, "call_0");
    const sent = await here.read("A", await here.call("A", calling({ limit: "5", counts: { secret: "6" } })));
    expect(/<repair_note>(.*)<\/repair_note>/.exec(sent)?.[1]).toBe(
      "A fault in limit, counts was corrected for you. Send numbers and booleans without quotes.",
    );
  });

  test("of two calls with one id in one response, only the repaired one gets a note", async () => {
    const here = replica(api, "call_0");
    const sent = await here.read("A", await here.call("A", calling({ limit: 4 }, { limit: "5" })));
    expect(sent.match(/"ok"|<repair_note>/g)).toEqual(['"ok"', "<repair_note>"]);
  });

  test("a clean call never gets the note of its twin, and one with other fields takes none away", async () => {
    const here = replica(api, "call_0");
    const repaired = await here.call("A", calling({ limit: "5" }));
    await here.call("A", calling({}));
    expect(await here.read("A", repaired)).toContain("<repair_note>");
    expect(await here.read("A", await here.call("A", calling({ limit: 5 })))).not.toContain("<repair_note>");
  });

  test.each([{}, { strict: true }])("under %j, another replica says why a call didn't run", async (options) => {
    const history = await replica(api, "call_0", options).call("A", calling({ project: "main" }), "Error: failed");
    expect(await replica(api, "call_0", options).read("A", history)).toMatch(
      /<repair_note>(?:Invalid.*A-plan|This call was stopped)/,
    );
  });

  test("a failed call to a tool that has been switched off since gets no error of ours", async () => {
    const history = await replica(api, "call_0").call("A", { calls: [["write", {}]] }, "Error: the disk is full");
    expect(await replica(api, "call_0").read("A", history)).not.toContain("<repair_note>");
  });

  test("a recovered call is replayed as text under an id of ours, but not under a numbered one", async () => {
    const text = printed({ limit: 5 });
    for (const [model, isReplayed] of [
      ["m", true],
      ["kimi-k2", false],
    ]) {
      const here = replica(api, "call_0", {}, model);
      const sent = await here.read("A", await here.call("A", { text }));
      expect([sent.includes("<tool_call>"), sent.includes("You wrote this call as text")]).toEqual([isReplayed, true]);
    }
  });

  test.each([{}, { strict: true }])("under %j, Claude is sent the same after a restart", async (options) => {
    for (const reply of repliesFor("A")) {
      const [here, restarted] = [0, 1].map(() => replica(api, "toolu_1", options, "anthropic/claude-sonnet-5"));
      const history = await here.call("A", reply, "Error: failed");
      expect(await here.read("A", history)).toBe(await restarted.read("A", history));
    }
  });
});

test("the memory holds its bound, and the calls that were used least recently go first", async () => {
  const here = replica(APIS.chat, "call_0", { strict: true });
  const refuse = () => here.call("A", calling({ project: "x".repeat(400_000) }));
  const [used, unused] = [await refuse(), await refuse()];
  for (let count = 0; count < 20; count++) await refuse().then(() => here.read("A", used));
  expect([(await here.read("A", used)).length > 400_000, (await here.read("A", unused)).length > 400_000]).toEqual([
    true,
    false,
  ]);
}, 60_000);
