// Structured output on the Messages and Responses APIs, through the fetch wrapper and each API's real clients.
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import { Output, streamText } from "ai";
import OpenAI from "openai";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { createRepairFetch } from "../../src/hosts/fetch/index.js";
import { messages } from "../gates/wires/messages.js";
import { responses } from "../gates/wires/responses.js";
import { ask, BOOK, BOOK_SCHEMA, fenced, JSON_BOOK, modelFor, WAYS } from "./support.js";

const FAULTY = '{"title":"Tides","year":null,"tags":["sea",]}';
const WRAPPED = { text: `<think>Hm.</think>Here it is:\n${fenced(FAULTY)}` };
const schema = z.toJSONSchema(BOOK_SCHEMA);

const APIS = [
  {
    wire: messages,
    provider: (settings) => () => createAnthropic(settings)("claude-sonnet-4-5"),
    async streamedTexts(settings) {
      const request = {
        model: "m",
        max_tokens: 99,
        messages: [],
        output_config: { format: { type: "json_schema", schema } },
      };
      const { content } = await new Anthropic(settings).messages.stream(request).finalMessage();
      return content.flatMap((block) => (block.type === "text" ? block.text : []));
    },
  },
  {
    wire: responses,
    provider: (settings) => createOpenAI(settings).responses,
    async streamedTexts(settings) {
      const request = { model: "m", input: "Go on.", text: { format: { type: "json_schema", name: "book", schema } } };
      const { output } = await new OpenAI(settings).responses.stream(request).finalResponse();
      return output.flatMap((item) => (item.type === "message" ? item.content.map(({ text }) => text) : []));
    },
  },
];

describe.each(APIS)("$wire.name", ({ wire, provider, streamedTexts }) => {
  const scripted = (...replies) => replies.map((reply) => ({ respond: ({ stream }) => wire.respond(reply, stream) }));

  describe.each(WAYS)("$via, $mode", (way) => {
    test.each([
      ["is valid", [{ text: JSON_BOOK }], undefined],
      ["is faulty, after a thought", [WRAPPED], "Hm."],
      // Behind the wrapper, a second reply to a stored stream on Responses counts only if it brings a call.
      ...(wire === responses && way.via === "fetch" && way.mode === "stream"
        ? []
        : [["comes at the second request", [{ text: '{"year":"soon"}' }, { text: JSON_BOOK }], undefined]]),
    ])("gives an answer that %s", async (_, replies, reasoning) => {
      const seen = await ask(way, scripted(...replies), { provider });
      expect(seen.error).toBeUndefined();
      expect(seen).toMatchObject({ output: BOOK, reasoning, requests: { length: replies.length } });
    });

    // OpenAI's provider package drops the text of reasoning before the middleware can see it.
    test.skipIf(wire === responses && way.via === "middleware")("takes an answer from the reasoning", async () => {
      expect((await ask(way, scripted({ reasoning: JSON_BOOK }), { provider })).output).toEqual(BOOK);
    });
  });

  test.each(["middleware", "fetch"])("streams every element of a repaired list through the %s", async (via) => {
    const { model } = modelFor(via, scripted({ text: `{"elements":[${JSON_BOOK},${FAULTY},${JSON_BOOK}]}` }), {
      provider,
    });
    const { elementStream } = streamText({ model, prompt: "Go on.", output: Output.array({ element: BOOK_SCHEMA }) });
    const elements = [];
    for await (const element of elementStream) elements.push(element);
    expect(elements).toEqual([BOOK, BOOK, BOOK]);
  });

  test.each([WRAPPED, { reasoning: JSON_BOOK }])("gives its own client the answer in one block (%#)", async (reply) => {
    const fetch = createRepairFetch({ fetch: async () => wire.respond(reply, true) });
    expect(await streamedTexts({ baseURL: "http://127.0.0.1/v1", apiKey: "none", fetch })).toEqual([JSON_BOOK]);
  });
});
