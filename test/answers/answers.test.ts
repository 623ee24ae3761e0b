// Model-written answers, through the real SDK: by the middleware and the fetch wrapper, whole and streamed.
import { jsonSchema, Output } from "ai";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { ask, BOOK, BOOK_SCHEMA, fenced, JSON_BOOK, WAYS } from "./support.js";

const DATED = { ...BOOK, year: 1999 };
const list = { output: Output.array({ element: BOOK_SCHEMA }) };
const words = { output: Output.array({ element: z.string() }) };
const choice = { output: Output.choice({ options: ["positive", "negative", "not sure", "5"] }) };
const anyJson = { output: Output.json() };
const sentence = { schema: z.object({ answer: z.string() }) };
const optional = { schema: z.object({ note: z.string().optional() }) };
const shapes = {
  schema: z.object({
    shape: z.discriminatedUnion("kind", [
      z.object({ kind: z.literal("circle"), size: z.number() }),
      z.object({ kind: z.literal("label"), size: z.string() }),
    ]),
  }),
};
const unvalidated = { schema: jsonSchema(structuredClone(z.toJSONSchema(BOOK_SCHEMA))) };

const REPAIRED = [
  ["a fence", fenced(JSON_BOOK), BOOK],
  ["a fence with no language, on one line", `\`\`\`${JSON_BOOK}\`\`\``, BOOK],
  ["a fence that is never closed", `\`\`\`json\n${JSON_BOOK}`, BOOK],
  ["a byte order mark", `\uFEFF${JSON_BOOK}`, BOOK],
  ["a lead-in, a fence and a remark", `Sure! Here it is:\n\n${fenced(JSON_BOOK)}\n\nHope this helps!`, BOOK],
  ["a remark", `${JSON_BOOK}\n\nLet me know if you need anything else.`, BOOK],
  ["a thought with a draft", `<think>Perhaps {"title":"Waves","tags":[]}? I can't say.</think>\n${JSON_BOOK}`, BOOK],
  ["a long thought and a fence", `\n<think>${'a "b {'.repeat(200)}</think>\n\n${fenced(JSON_BOOK)}`, BOOK],
  ["Magistral's thought", `[THINK]No idea.[/THINK]${JSON_BOOK}`, BOOK],
  ["a thought, a lead-in and a fault", `<thinking>Hm.</thinking>Here you go: {"title":"Tides","tags":["sea",]}`, BOOK],
  ["null for an optional field, first", '{"year":null,"title":"Tides","tags":["sea"]}', BOOK],
  ["null for an optional field, last", '{\n  "title": "Tides",\n  "tags": ["sea"],\n  "year": null\n}', BOOK],
  ["a list in a string and a quoted number", '{"title":"Tides","tags":"[\\"sea\\"]","year":"1999"}', DATED],
  ["trailing commas in a fence", fenced('{"title":"Tides","tags":["sea",],}'), BOOK],
  ["Python's quotes", "{'title': 'Tides', 'tags': ['sea'], 'year': None}", BOOK],
  ["a missing comma", '{"title":"Tides" "year":1999\n"tags":["sea"]}', DATED],
  ["a raw line break", '{"title":"Ti\\"d😀\nes","tags":[]}', { title: 'Ti"d😀\nes', tags: [] }],
  ["a raw tab in a list", '{"tags":["a","b\tc","d"],"title":""}', { title: "", tags: ["a", "b\tc", "d"] }],
  ["a key's spelling", '{"title":"Tides","Tags":["sea"],"Year":1999}', DATED],
  ["an optional key's spelling", '{"title":"Tides","tags":["sea"],"Year":1999}', DATED],
  ["a wrapper", `{"answer":${JSON_BOOK}}`, BOOK],
  ["a list of one", `[${JSON_BOOK}]`, BOOK],
  ["the whole in a string", JSON.stringify(JSON_BOOK), BOOK],
  ["a surplus brace", `${JSON_BOOK}}`, BOOK],
  ["the same answer twice", `${JSON_BOOK}\n${JSON_BOOK}`, BOOK],
  ["a fence in a string", fenced('{"title":"```json {} ```","tags":[]}'), { title: "```json {} ```", tags: [] }],
  ["a closing tag in a string", '{"title":"</think>{}","tags":[],}', { title: "</think>{}", tags: [] }],
  ["a list without its wrapper", `[${JSON_BOOK},${JSON_BOOK}]`, [BOOK, BOOK], list],
  ["an empty list without its wrapper", "[]", [], list],
  ["a fenced list of strings", fenced('["a", "b"]'), ["a", "b"], words],
  ["a late element", `{"elements":[${JSON_BOOK},{"title":"Tides","year":"1999","tags":["sea"]}]}`, [BOOK, DATED], list],
  ["a bare option", "positive\n", "positive", choice],
  ["a bare option of two words", "not sure", "not sure", choice],
  ["a bare option that is a number", "5", "5", choice],
  ["a quoted option", '"negative"', "negative", choice],
  ["a bare option after a thought", "<think>negative?</think>\npositive", "positive", choice],
  ["an option's spelling", '{"result": "Positive"}', "positive", choice],
  ["syntax with no schema", fenced("{'a': '1', b: [null,],}"), { a: "1", b: [null] }, anyJson],
  ["a list with no schema", "Here is the list: [1, 2,]", [1, 2], anyJson],
  ["a member of a union", '{"shape":{"kind":"circle","size":"5"}}', { shape: { kind: "circle", size: 5 } }, shapes],
];

const NO_ANSWER = [
  ["an example", `I couldn't find it; an example would be ${JSON_BOOK}`],
  ["a fenced example", `Here is an example:\n${fenced(JSON_BOOK)}`],
  ["a remark that takes it back", `${JSON_BOOK}\nThese values are placeholders.`],
  ["a remark after a fence", `${fenced(JSON_BOOK)}\nThe year is 1999.`],
  ["a lead-in and a doubt", `Here is the record: ${JSON_BOOK} I am not sure about the tags.`],
  ["a lone value for a list", '{"title":"Tides","tags":"No known tags"}'],
  ["a comment", '{"title":"Tides", // erfunden\n"tags":["sea"]}'],
  ["a point that may mark thousands", '{"title":"Tides","tags":[],"year":"1.999"}'],
  ["a bare word", '{"title": title, "tags":[]}'],
  ["a lone element", JSON_BOOK, list],
  ["two answers", `${JSON_BOOK}\n{"title":"Waves","tags":[]}`],
  ["two fenced answers", `${fenced(JSON_BOOK)}\nor\n${fenced('{"title":"Waves","tags":[]}')}`],
  ["a second answer that is cut off", `${JSON_BOOK}\n{"title":"Wa`],
  ["two values for a key", '{"title":"Tides","title":"Waves","tags":[],}'],
  ["an open list", '{"title":"Tides","tags":["sea"'],
  ["an open object that could go on", '{"title":"Tides","tags":["sea"]'],
  ["an open string in a fence", '```json\n{"tags":[],"title":"Ti}\n```'],
  ["a fence at the token limit", { text: `\`\`\`json\n${JSON_BOOK}`, finish: "length" }],
  ["a lead-in at the token limit", { text: `Here it is: ${JSON_BOOK}`, finish: "length" }],
  ["a last brace at the token limit", { text: '{"elements":["a"]', finish: "length" }, words],
  ["a bare option at the token limit", { text: "positive", finish: "length" }, choice],
  ["a thought that is never closed", `<think>${JSON_BOOK}`],
  ["a thought with nothing after it", `<think>${JSON_BOOK}</think>`],
  ["a refusal", "Unable to comply", sentence],
  ["a quoted refusal", '"Unable to comply"', sentence],
  ["a word", "Paris", sentence],
  ["null", "null", optional],
  ["nothing", " ", optional],
  ["words in brackets", "[No results]", words],
  ["an option in a sentence", "It is not positive", choice],
  ["an option in another case", "Positive.", choice],
  ["words with no schema", "Hello", anyJson],
  ["a cut-off string that holds a closing tag", '{"a":"</think>{}', anyJson],
  ["a fenced answer that breaks a schema with no validator", fenced('{"title":"Tides"}'), unvalidated],
  ["a fenced answer with a key that such a schema forbids", fenced('{"title":"","tags":[],"by":"Ann"}'), unvalidated],
  ["that key after a thought", '<think>Hm.</think>{"title":"","tags":[],"by":"Ann"}', unvalidated],
  ["a missing field after a lead-in", 'Here it is: {"title":"Tides"}', unvalidated],
  ["a missing field after a thought", '<think>Hm.</think>{"title":"Tides"}', unvalidated],
];

const VALID = [
  ["white space", ` \n{ "title" : "Tides" ,\r\n\t"tags" : [ ] , "year" : 1.0e3 }\n`],
  ["escapes", '{"title":"\\u00e9\\/\\ud83d\\ude00\\\\","tags":["</think>", "<think>"]}'],
  ["a key twice", '{"title":"Waves","title":"Tides","tags":[]}'],
  ["a key that the validator drops", '{"title":"Tides", "by":"Ann", "tags":[]}'],
  ["such a key in an element", '{"elements":[{"title":"Tides", "by":"Ann", "tags":[]}]}', list],
  ["a link in a path", '{"path": "[a.md](http://a.md)"}', { schema: z.object({ path: z.string() }) }],
  ["a number", "42", anyJson],
  ["a string", '"Here is {}"', anyJson],
  ["deep nesting", `${"[".repeat(150)}${"]".repeat(150)}`, anyJson],
];

describe.each(WAYS)("$via, $mode", (way) => {
  test.each(REPAIRED)("repairs %s", async (_, reply, output, settings) => {
    const seen = await ask(way, reply, settings);
    expect(seen.output).toEqual(output);
    expect(seen.requests).toHaveLength(1);
    expect(seen.events).toMatchObject([{ outcome: "repaired", answer: true }]);
  });

  test.each(NO_ANSWER)("makes no answer of %s", async (_, reply, settings) => {
    const seen = await ask(way, reply, settings);
    expect(seen).not.toHaveProperty("output");
    expect(seen.events.filter(({ outcome }) => outcome === "repaired")).toEqual([]);
    if (reply.finish === "length") expect(seen.requests).toHaveLength(1);
  });

  test.each(VALID)("leaves a valid answer with %s alone", async (_, text, settings) => {
    const seen = await ask(way, text, settings);
    expect(seen).toMatchObject({ text, output: expect.anything() });
    expect(seen.requests).toHaveLength(1);
  });

  test.each([
    ["structuredOutput is off", { structuredOutput: "off" }],
    ["the rule is off", { disableRules: ["surrounding-text"] }],
  ])("changes nothing when %s", async (_, options) => {
    for (const text of [fenced(JSON_BOOK), `<think>Hm.</think>${JSON_BOOK}`]) {
      const seen = await ask(way, text, { options });
      expect(seen).toMatchObject({ text, error: expect.anything() });
    }
  });

  test.each([
    fenced('{"error":"No such book."}'),
    '<think>Hm.</think>{"error":"No such book."}',
    fenced('{"type":"object","properties":{"note":{"type":"string"}}}'),
  ])("makes no empty answer of %j where every field is optional", async (text) => {
    expect(await ask(way, text, optional)).not.toHaveProperty("output");
  });

  test("is not held to the effect of every other tool", async () => {
    const options = { toolEffects: { "*": "destroy" } };
    expect((await ask(way, '{"title":"Tides","tags":["sea"],"year":null}', { options })).output).toEqual(BOOK);
  });

  test("repairs nothing past the limit, and lets a valid answer through", async () => {
    const options = { limits: { inputLength: 30 } };
    const valid = JSON.stringify(DATED);
    const limit = [{ outcome: "limit", reason: "inputLength", answer: true }];
    expect(await ask(way, valid, { options })).toMatchObject({ text: valid, output: DATED, events: limit });
    for (const text of [fenced(valid), `JSON: ${valid}`, `<think>Hm.</think>${valid}`]) {
      expect(await ask(way, text, { options })).toMatchObject({ error: expect.anything(), events: limit });
    }
  });

  test("only reports in observe mode", async () => {
    const text = `<think>Hm.</think>${fenced('{"title":"Tides","tags":[],"year":"1999"}')}`;
    const seen = await ask(way, text, { options: { observe: true } });
    expect(seen.text).toBe(text);
    expect(seen.events).toMatchObject([
      { outcome: "repaired", answer: true, observed: true, rules: ["surrounding-text", "quoted-scalar"] },
    ]);
    const missing = await ask(way, '{"year":"soon"}', { options: { observe: true } });
    expect(missing.requests).toHaveLength(1);
    expect(missing.events).toMatchObject([{ outcome: "declined" }, { outcome: "asked", reason: "invalid-output" }]);
  });

  test("puts no value in an event", async () => {
    const { events } = await ask(way, '{"year":"secret","title":"secret"}');
    expect(events[0].issues).toContainEqual({ code: "wrong", path: "year", expected: "number", received: "string" });
    expect(JSON.stringify(events)).not.toContain("secret");
  });

  test("leaves the answer as it came when a user's rule throws", async () => {
    const fix = () => {
      throw new Error("broken");
    };
    const text = '{"title":"Tides","tags":[],"year":"1999"}';
    const seen = await ask(way, text, { options: { rules: [{ id: "mine", advice: "", fix }] } });
    expect(seen).toMatchObject({ text, events: [{ outcome: "error", rules: ["mine"] }] });
  });
});
