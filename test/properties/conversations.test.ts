import Anthropic from "@anthropic-ai/sdk";
import fc from "fast-check";
import { expect, test } from "vitest";
import { scriptedFetch } from "../../examples/support/scripted-server.js";
import { createRepairFetch } from "../../src/hosts/fetch/index.js";
import { call, scripted } from "../apis/messages/server.js";
import { clientFor, complete, TOOLS } from "../hosts/fetch/support.js";
import { SETTINGS } from "./support.js";

// Each way to put a conversation's secret into a call, whether or not the call that runs still holds it.
const INPUTS = [
  (secret) => `{"path":"${secret}"}`,
  (secret) => `{"file":"${secret}"}`,
  (secret) => `{"glob":"${secret}","mode":1}`,
  (secret) => `{"path":"a","limit":"${secret}"}`,
  (secret) => `{"path":"a","${secret}":null}`,
  (secret) => `{"path":"a","${secret}":1}`,
  (secret) => `{"path":"hide ${secret}"}`,
  (secret) => `{"path":"a"} ${secret}`,
  (secret) => `{"path":"${secret}`,
  () => '{"path":"a"}',
  () => "{}",
];
const hide = {
  id: "hide",
  advice: "Send no secrets.",
  fix: ({ value }) => (String(value).startsWith("hide") ? { value: "a" } : undefined),
};
const parse = (text) => {
  try {
    return JSON.parse(text);
  } catch {
    return {};
  }
};
// What clients make of arguments before they store them.
const ECHOES = [
  (text) => text,
  (text) => JSON.stringify(text),
  (text) => JSON.stringify({ limit: 5, ...parse(text) }),
  (text) => JSON.stringify({ path: parse(text).path }),
  () => "{}",
];

const step = fc.record({
  replica: fc.constantFrom(0, 1),
  stream: fc.boolean(),
  name: fc.constantFrom("read", "read", "read", "functions.read", "list"),
  input: fc.constantFrom(...INPUTS),
  echo: fc.constantFrom(...ECHOES),
  quotesInput: fc.boolean(),
});

// How each API's official client sends a history, and stores a call with its result.
const CHAT = {
  name: "chat completions",
  server: (calls) => scriptedFetch([{ calls }]),
  async send(fetch, stream, messages) {
    const [call] = (await complete(clientFor(fetch), stream, { messages })).calls;
    return call && { id: call.id, name: call.function.name, input: call.function.arguments };
  },
  stored: ({ id, name, input }, result) => [
    { role: "assistant", tool_calls: [{ id, function: { name, arguments: input } }] },
    { role: "tool", tool_call_id: id, content: result },
  ],
};
const MESSAGES = {
  name: "Messages",
  server: (calls) => scripted([calls.map(({ name, input }) => call(name, input, { id: "call_0" }))]),
  async send(fetch, stream, messages) {
    const client = new Anthropic({ apiKey: "key", baseURL: "http://127.0.0.1", fetch }).messages;
    const tools = TOOLS.map(({ function: { name, parameters } }) => ({ name, input_schema: parameters }));
    const request = { model: "m", max_tokens: 99, tools, messages };
    const [block] = (await (stream ? client.stream(request).finalMessage() : client.create(request))).content;
    return block && { id: block.id, name: block.name, input: JSON.stringify(block.input) };
  },
  stored: ({ id, name, input }, result) => [
    { role: "assistant", content: [{ type: "tool_use", id, name, input: parse(input) }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: id, content: result }] },
  ],
};

test.each([CHAT, MESSAGES])("on $name, no value from one conversation appears in another's requests", async (api) => {
  const secrets = ["ALICE", "BOB"];
  const property = fc.asyncProperty(
    fc.array(step, { minLength: 2, maxLength: 4, size: "xsmall" }),
    fc.boolean(),
    async (steps, strict) => {
      let server;
      const replicas = [0, 1].map(() =>
        createRepairFetch({ strict, rules: [hide], fetch: (...args) => server.fetch(...args) }),
      );
      // The same key, the same words and the same call id.
      const histories = secrets.map(() => [{ role: "user", content: "Go." }]);
      const send = async (speaker, replica, stream, calls) => {
        server = api.server(calls);
        const result = await api.send(replicas[replica], stream, histories[speaker]);
        expect(JSON.stringify(server.requests)).not.toContain(secrets[1 - speaker]);
        return result;
      };
      for (const [at, { replica, stream, name, input, echo, quotesInput }] of steps.entries()) {
        const speaker = at % 2;
        const got = await send(speaker, replica, stream, [{ name, input: input(secrets[speaker]) }]);
        const result = quotesInput ? `Error: ${got.input}` : "Error";
        histories[speaker].push(...api.stored({ ...got, input: echo(got.input) }, result));
      }
      for (const speaker of [0, 1]) for (const replica of [0, 1]) await send(speaker, replica, false, []);
    },
  );
  // Twins that end as the same call are too rare to be left to chance.
  const twin = (input, replica) => ({
    replica,
    stream: false,
    name: "read",
    input,
    echo: ECHOES[0],
    quotesInput: false,
  });
  const examples = INPUTS.map((input) => [[twin(input, 0), twin(() => '{"path":"a"}', 1)], false]);
  await fc.assert(property, { ...SETTINGS, examples, numRuns: Math.ceil(SETTINGS.numRuns / 2) });
});
