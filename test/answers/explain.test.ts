import { expect, test } from "vitest";
import { z } from "zod";
import { ENCODINGS, run, scratch, TOOLS } from "../cli/support.js";
import { BOOK_SCHEMA, fenced, JSON_BOOK } from "./support.js";

const { file } = scratch();
const schema = z.toJSONSchema(BOOK_SCHEMA);
const FAULTY = fenced('{"title":"Tides","tags":["sea"],"year":null}');
const LEAK = '<tool_call>{"name":"cat","arguments":{"path":"a.txt"}}</tool_call>';
const explain = (reply, flags = [], saved = JSON.stringify(schema)) =>
  run("explain", "--schema", file(saved), ...flags, file(reply));

test.each([
  [JSON_BOOK, 0, /^Would be the answer \(clean\)/],
  [FAULTY, 0, /^Would be the answer \(repaired\)\n +answer .*\["sea"\]\}\n +rules +surrounding-text, absent-value/],
  ['{"title":"Tides"}', 1, /^Would be asked for again \(declined\)\n +reminder .*\n.*tags: expected array/],
  [`An example would be ${JSON_BOOK}`, 1, /^Would be asked for again \(declined\)\n +why .*words round the JSON/],
  ['{"title":"Ti', 1, /^Would be asked for again.*\n.*cut off/],
  [`${JSON_BOOK}{"title":"Waves","tags":[]}`, 1, /^Would be asked for again.*\n.*two different answers/],
  ['{"title":null,"tags":[]}', 1, /^Would fail \(declined\)/],
  ["", 1, /^Would fail/],
])("explains the answer %j", async (reply, code, out) => {
  expect(await explain(reply)).toMatchObject({ code, out: expect.stringMatching(out) });
});

test.each([
  schema,
  { type: "json_schema", json_schema: { name: "book", schema } },
  { model: "m", response_format: { type: "json_schema", json_schema: { schema } } },
  { model: "m", text: { format: { type: "json_schema", schema } } },
  { model: "m", output_config: { format: { type: "json_schema", schema } } },
])("finds the schema, and prints JSON (%#)", async (saved) => {
  const { out } = await explain(FAULTY, ["--json"], JSON.stringify(saved));
  expect(JSON.parse(out)).toMatchObject({
    answer: { outcome: "repaired", valid: true, text: JSON_BOOK },
    events: [{ answer: true }],
  });
});

test.each(Object.entries(ENCODINGS))("reads files saved as %s", async (_, save) => {
  const { out } = await explain(save(FAULTY), ["--json"], save(JSON.stringify(schema, null, 2)));
  expect(JSON.parse(out).answer).toMatchObject({ valid: true, text: JSON_BOOK });
});

test.each([
  ["", [], "should hold a JSON Schema"],
  ["[]", [], "holds no JSON Schema"],
  ['{"model":"m"}', [], "holds no JSON Schema"],
  ["{}", ["--tool", "read_file"], "not both"],
])("refuses the schema %j with %j", async (saved, flags, message) => {
  expect(await explain(JSON_BOOK, flags, saved)).toMatchObject({ code: 2, err: expect.stringContaining(message) });
});

test("explains a call in place of the answer, under a name's alias too", async () => {
  const flags = ["--tools", TOOLS, "--name-aliases", "read_file=cat", "--leaked-calls", "recover"];
  expect(await explain(LEAK, flags)).toMatchObject({ code: 0, out: expect.stringMatching(/^Would run read_file/) });
  expect((await run("explain", ...flags, file(`\`${LEAK}\``))).out).toContain("A call is quoted");
});
