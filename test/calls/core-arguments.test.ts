import { jsonSchema } from "ai";
import * as v from "valibot";
import { expect, test } from "vitest";
import { z } from "zod";
import { builtInGrammars, createCallRepair, createScanner } from "../../src/core.js";
import { READ } from "../support/schemas.js";

const repair = createCallRepair();
const CALL = { toolName: "read", input: '{"path":"a"}' };
const tools = [{ name: "read", inputSchema: READ }];

test.each([
  ["a zod schema", { name: "read", inputSchema: z.object({}) }],
  ["a Valibot schema", { name: "read", inputSchema: v.object({}) }],
  ["the SDK's wrapper", { name: "read", inputSchema: jsonSchema(READ) }],
  ["OpenAI's shape", { name: "read", parameters: READ }],
  ["Anthropic's shape", { name: "read", input_schema: READ }],
])("a tool with %s throws, where its calls would pass unchecked", (_, tool) => {
  expect(() => repair(CALL, { tools: [tool] })).toThrow(/plain JSON Schema/);
  expect(() => createScanner({ tools: [tool] })).toThrow(/plain JSON Schema/);
});

test("zod's own JSON Schema, and a tool with no schema, are taken", () => {
  const inputSchema = z.toJSONSchema(z.object({ path: z.string() }));
  expect(repair(CALL, { tools: [{ name: "read", inputSchema }, { name: "search" }] }).outcome).toBe("clean");
});

test("a call or a request in another shape is told the right one", () => {
  expect(() => repair({ ...CALL, input: {} }, { tools })).toThrow(/arguments as text/);
  expect(() => repair({ name: "read", arguments: "{}" }, { tools })).toThrow(/toolName, input/);
  expect(() => repair(CALL, tools)).toThrow(/tools must be a list/);
});

const ACME = { id: "acme", open: /<<(?<name>\w{1,9})>>/, body: { type: "json" } };

test.each([
  ["hermess", /no id "hermess". The ids are .*hermes,/],
  [{ ...ACME, close: /x/ }, /"acme", there is no field "close"/],
  [{ ...ACME, at: "start" }, /at must be/],
  [{ ...ACME, body: { type: "yaml" } }, /body.type must be one of/],
  [{ ...ACME, body: { type: "elements", token: "" } }, /body.token/],
  [{ ...ACME, body: { type: "tags", key: /(?<key>\w)/, end: /x/ } }, /body.valueEnd must be a RegExp/],
  [{ ...ACME, after: /(?<=a)b/ }, /after must be a RegExp with no/],
  [{ ...ACME, open: /<<call>>/ }, /open must capture the tool's name/],
])("the wrong grammar %j is told its fault", (grammar, message) => {
  expect(() => createScanner({ tools, grammars: [...builtInGrammars, ACME, grammar] })).toThrow(message);
});
