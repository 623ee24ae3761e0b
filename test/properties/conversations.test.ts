import fc from "fast-check";
import { expect, test } from "vitest";
import { scriptedFetch } from "../../examples/support/scripted-server.js";
import { createRepairFetch } from "../../src/hosts/fetch/index.js";
import { clientFor, complete } from "../hosts/fetch/support.js";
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

test("whatever two conversations do, no value from one appears in the other's requests", async () => {
  const secrets = ["ALICE", "BOB"];
  const property = fc.asyncProperty(
    fc.array(step, { minLength: 2, maxLength: 4, size: "xsmall" }),
    fc.boolean(),
    async (steps, strict) => {
      let server;
      const replicas = [0, 1].map(() =>
        clientFor(createRepairFetch({ strict, rules: [hide], fetch: (...args) => server.fetch(...args) })),
      );
      // The same key, the same words and the same call id.
      const histories = secrets.map(() => [{ role: "user", content: "Go." }]);
      const send = async (speaker, replica, stream, reply) => {
        server = scriptedFetch([reply]);
        const result = await complete(replicas[replica], stream, { messages: histories[speaker] });
        expect(JSON.stringify(server.requests)).not.toContain(secrets[1 - speaker]);
        return result;
      };
      for (const [at, { replica, stream, name, input, echo, quotesInput }] of steps.entries()) {
        const speaker = at % 2;
        const { calls } = await send(speaker, replica, stream, { calls: [{ name, input: input(secrets[speaker]) }] });
        const [{ id, function: called }] = calls;
        histories[speaker].push(
          {
            role: "assistant",
            tool_calls: [{ id, function: { name: called.name, arguments: echo(called.arguments) } }],
          },
          { role: "tool", tool_call_id: id, content: quotesInput ? `Error: ${called.arguments}` : "Error" },
        );
      }
      for (const speaker of [0, 1])
        for (const replica of [0, 1]) await send(speaker, replica, false, { text: "Done." });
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
