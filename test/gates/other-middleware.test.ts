// The order that docs/safety.md gives. Where another order goes wrong, a test shows that too.
import {
  addToolInputExamplesMiddleware,
  defaultInstructionsMiddleware,
  defaultSettingsMiddleware,
  extractJsonMiddleware,
  extractReasoningMiddleware,
  type LanguageModelMiddleware,
  simulateStreamingMiddleware,
} from "ai";
import { beforeAll, describe, expect, test } from "vitest";
import { repairToolCall, toolRepair } from "../../src/index.js";
import { step } from "./hosts/ai-sdk.js";
import { quietly } from "./quiet.js";
import type { Call, Scene } from "./scene.js";
import { bare, FIXABLE, LEAK, native, printed, READ, RECOVER, WRITE } from "./table/parts.js";

beforeAll(quietly);

const think = () => extractReasoningMiddleware({ tagName: "think" });

/** Keeps each response as JSON, by its request, as a cache in Redis would. */
function cache(): LanguageModelMiddleware {
  const stored = new Map<string, string>();
  async function once(request: object, make: () => PromiseLike<unknown>) {
    const key = JSON.stringify(request);
    if (!stored.has(key)) stored.set(key, JSON.stringify(await make()));
    return JSON.parse(stored.get(key), (name, value) => (name === "timestamp" ? new Date(value) : value));
  }
  async function partsOf(doStream) {
    const parts = [];
    for await (const part of (await doStream()).stream) parts.push(part);
    return parts;
  }
  return {
    wrapGenerate: ({ params, doGenerate }) => once(params, doGenerate),
    wrapStream: async ({ params, doStream }) => ({
      stream: ReadableStream.from(await once(params, () => partsOf(doStream))),
    }),
  };
}

describe.each([
  ["generateText", false],
  ["streamText", true],
])("%s", (_, stream) => {
  const play = (scene: Scene, ...middleware) =>
    step(scene, stream, { isChecked: true, middleware, hook: repairToolCall });
  const ran = async (scene: Scene, ...middleware) => (await play(scene, ...middleware)).calls;
  const ours = () => toolRepair(RECOVER);

  test("after extractReasoningMiddleware, a file keeps its <think> tags", async () => {
    const template: Call = ["Write", { file_path: "a.txt", content: "One <think>two</think> three" }];
    const text = `<think>Easy.</think><function=Write><parameter=file_path>a.txt</parameter><parameter=content>${template[1].content}</parameter></function>`;
    expect(await play({ text }, think(), ours())).toMatchObject({ calls: [template], text: "" });
    expect(await ran({ text }, ours(), think())).toEqual([["Write", { ...template[1], content: "One \n three" }]]);
  });

  test.each([
    ["<think>", { tagName: "think" }, "<think>", "</think>"],
    ["a thought that the prompt opened", { tagName: "think", startWithReasoning: true }, "", "</think>"],
    ["<reasoning>", { tagName: "reasoning" }, "<reasoning>", "</reasoning>"],
  ])("after extractReasoningMiddleware for %s, a draft doesn't run", async (_, settings, open, close) => {
    const draft = `${open}I could send ${LEAK} but I should look first.${close}`;
    const stack = [extractReasoningMiddleware(settings), ours()];
    expect(await play({ text: `${draft}Shall I?` }, ...stack)).toMatchObject({ calls: [], text: "Shall I?" });
    expect(await ran({ text: `${draft}Looking.\n${printed(READ)}` }, ...stack)).toEqual([READ]);
  });

  test("after extractJsonMiddleware, an example keeps its fence until we have read it", async () => {
    const scene = { text: `\`\`\`\n${LEAK}\n\`\`\`` };
    expect(await play(scene, extractJsonMiddleware(), ours())).toMatchObject({ calls: [], text: LEAK });
    expect(await ran(scene, ours(), extractJsonMiddleware())).toEqual([WRITE]);
  });

  test("after defaultSettingsMiddleware, its response format keeps an answer from running", async () => {
    const json = defaultSettingsMiddleware({ settings: { responseFormat: { type: "json" } } });
    expect(await play({ text: bare(WRITE) }, json, ours())).toMatchObject({ calls: [], text: bare(WRITE) });
    expect(await ran({ text: bare(WRITE) }, ours(), json)).toEqual([WRITE]);
  });

  test("before a cache, a stored response meets the gates of whoever asks", async () => {
    const careful = toolRepair({ ...RECOVER, recoverTools: ["Read"] });
    const [behind, inFront] = [cache(), cache()];
    expect(await play({ text: LEAK }, ours(), behind)).toMatchObject({ calls: [WRITE], requests: 1 });
    expect(await play({ text: LEAK }, ours(), behind)).toMatchObject({ calls: [WRITE], requests: 0 });
    expect(await play({ text: LEAK }, careful, behind)).toMatchObject({ calls: [], requests: 0 });
    await play({ text: LEAK }, inFront, ours());
    expect(await ran({ text: LEAK }, inFront, careful)).toEqual([WRITE]);
  });

  describe("among all of them", () => {
    const stack = (options = {}) => [
      defaultSettingsMiddleware({ settings: { temperature: 0 } }),
      defaultInstructionsMiddleware({ instructions: "Be brief." }),
      addToolInputExamplesMiddleware(),
      extractJsonMiddleware(),
      think(),
      simulateStreamingMiddleware(),
      toolRepair({ ...RECOVER, ...options }),
    ];

    test("calls are repaired and recovered, and the thought is taken out", async () => {
      const scene = { text: `<think>Hm.</think>Done. ${printed(READ)}`, calls: [FIXABLE] };
      const { calls, text } = await play(scene, ...stack(), cache());
      expect([calls, text.trim()]).toEqual([[WRITE, READ], "Done."]);
    });

    test("a phantom call is asked for again, in words that the cache hasn't seen", async () => {
      const scene: Scene = { finish: "tool-calls", next: { calls: [native(READ)] } };
      expect(await play(scene, ...stack(), cache())).toMatchObject({ calls: [READ], requests: 2 });
    });

    test("the hook still follows the middleware's options", async () => {
      expect(await ran({ calls: [FIXABLE] }, ...stack({ exemptTools: ["Write"] }), cache())).toEqual([]);
    });
  });
});
