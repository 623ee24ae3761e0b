import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateObject, generateText, Output, streamObject, streamText, wrapLanguageModel } from "ai";
import { readRepair, toolRepair } from "ai-sdk-tool-repair";
import { z } from "zod";
import { type Reply, scriptedFetch } from "../../../examples/support/scripted-server.js";
import { isVersion5 } from "./version.js";

const schema = z.object({ title: z.string(), year: z.number().optional(), tags: z.array(z.string()) });
const BOOK = { title: "The Sea Around Us", tags: ["sea"] };
const VALID = JSON.stringify(BOOK);
const FAULTY = '{"title":"The Sea Around Us","year":null,"tags":["sea"],}';
const WRAPPED = `<think>Hm.</think>Here it is:\n\`\`\`json\n${FAULTY}\n\`\`\``;

Reflect.set(globalThis, "AI_SDK_LOG_WARNINGS", false);

function requestFor(script: Reply[], middleware = [toolRepair()]) {
  const { fetch } = scriptedFetch(script);
  const model = createOpenAICompatible({ name: "scripted", baseURL: "http://127.0.0.1/v1", fetch })("small-model");
  return { model: wrapLanguageModel({ model, middleware }), prompt: "Go." };
}

async function collect(stream: AsyncIterable<unknown>): Promise<unknown[]> {
  const items: unknown[] = [];
  for await (const item of stream) items.push(item);
  return items;
}

type Request = ReturnType<typeof requestFor>;

// ai 5 has `Output.object` alone, under experimental names.
const key = (name: string): string => (isVersion5 ? `experimental_${name}` : name);
const withOutput = (request: Request, output: unknown): Request => ({ ...request, [key("output")]: output });

const WAYS: Record<string, (request: Request) => Promise<unknown>> = {
  generateObject: async (request) => (await generateObject({ ...request, schema })).object,
  async streamObject(request) {
    const result = streamObject({ ...request, schema });
    return (await Promise.all([result.object, collect(result.partialObjectStream)]))[0];
  },
  generateText: async (request) =>
    Reflect.get(await generateText(withOutput(request, Output.object({ schema }))), key("output")),
  async streamText(request) {
    const result = streamText(withOutput(request, Output.object({ schema })));
    const last = (await collect(Reflect.get(result, key("partialOutputStream")))).at(-1);
    assert.deepEqual(JSON.parse(await result.text), last);
    return last;
  },
};

for (const [name, answer] of Object.entries(WAYS)) {
  describe(name, () => {
    test("the plain SDK fails on the faulty answer", () => assert.rejects(answer(requestFor([{ text: WRAPPED }], []))));

    test("a cut-off answer fails", () => assert.rejects(answer(requestFor([{ text: VALID.slice(0, -2) }]))));

    const scripts: Record<string, Reply[]> = {
      "is valid": [{ text: VALID }],
      "is faulty": [{ text: WRAPPED }],
      "is in the reasoning": [{ reasoning: VALID }],
      "comes at the second request": [{ text: '{"year":"soon"}' }, { text: VALID }],
    };
    for (const [what, script] of Object.entries(scripts)) {
      test(`gives an answer that ${what}`, async () => assert.deepEqual(await answer(requestFor(script)), BOOK));
    }
  });
}

test("streamObject gives partial objects from inside a fence, and each element of a list", async () => {
  const { partialObjectStream } = streamObject({ ...requestFor([{ text: WRAPPED }]), schema });
  assert((await collect(partialObjectStream)).length > 2);
  const list = requestFor([{ text: `{"elements":[${VALID},${FAULTY},${VALID}]}` }]);
  assert.deepEqual(await collect(streamObject({ ...list, output: "array", schema }).elementStream), [BOOK, BOOK, BOOK]);
});

test("generateObject takes a bare list and a bare option, and readRepair says so", async () => {
  const list = await generateObject({ ...requestFor([{ text: `[${FAULTY}]` }]), output: "array", schema });
  assert.deepEqual(list.object, [BOOK]);
  const choice = await generateObject({ ...requestFor([{ text: "no" }]), output: "enum", enum: ["yes", "no"] });
  assert.equal(choice.object, "no");
  assert.deepEqual(readRepair(choice), { outcome: "repaired", rules: ["bare-string"] });
});

test("Output.array and Output.choice", { skip: isVersion5 }, async () => {
  const answer = async (text: string, kind: string, settings: object): Promise<unknown> => {
    const output = Reflect.get(Output, kind)(settings);
    return Reflect.get(await generateText(withOutput(requestFor([{ text }]), output)), "output");
  };
  assert.deepEqual(await answer(`[${FAULTY}]`, "array", { element: schema }), [BOOK]);
  assert.equal(await answer("no", "choice", { options: ["yes", "no"] }), "no");
});
