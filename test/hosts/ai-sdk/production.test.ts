import { OpenTelemetry } from "@ai-sdk/otel";
import { context, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { defaultSettingsMiddleware } from "ai";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { repairToolCall, toolRepair } from "../../../src/index.js";
import { call, DONE, MODES, runAgent } from "../../support/agent.js";

afterEach(() => vi.restoreAllMocks());

const schemas = { read: z.object({ path: z.string(), limit: z.number().optional() }) };
const FAULTY = call("read", { path: "SECRET", limit: "5" });
const STRAY = call("read", { path: "a", colour: "red" });
const LEAK = '<tool_call>{"name":"read","arguments":{"path":"a"}}</tool_call>';
const own = (toolRepair) => ({ providerOptions: { toolRepair } });

describe.each(MODES)("%s", (mode) => {
  const run = (script, settings = {}) =>
    runAgent(mode, [...script, DONE], { schemas, experimental_repairToolCall: repairToolCall, ...settings });

  test("each event names its call, its response and its provider", async () => {
    const script = [{ calls: [...FAULTY.calls, ...FAULTY.calls], text: LEAK }];
    const { events, result } = await run(script, { options: { leakedCalls: "recover" } });
    const ids = (await result.steps)[0].toolCalls.map(({ toolCallId }) => toolCallId);
    expect(new Set(ids).size).toBe(3);
    expect(events).toMatchObject(
      ids.map((toolCallId) => ({ toolCallId, responseId: "reply_0", provider: "scripted.chat" })),
    );
  });

  test("a step holds its events, and a clean or observed step holds nothing of ours", async () => {
    const { events, result } = await run([FAULTY], { options: { reportClean: true } });
    expect((await result.steps).map((step) => step.providerMetadata?.toolRepair?.events)).toEqual([events, undefined]);
    for (const { result } of [
      await run([FAULTY], { options: { observe: true } }),
      await run([call("read", { path: "a" })], { options: { reportClean: true } }),
    ])
      expect((await result.steps)[0].providerMetadata?.toolRepair).toBeUndefined();
  });

  test("a repair and a second request are on the span of their model call, with no values", async () => {
    const exporter = new InMemorySpanExporter();
    trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }));
    context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
    onTestFinished(() => {
      trace.disable();
      context.disable();
    });
    await run([{ text: LEAK }, FAULTY], {
      options: { askAgain: "on-lost-call", tags: { team: "a" } },
      telemetry: { integrations: [new OpenTelemetry()] },
    });
    const spans = exporter.getFinishedSpans().filter(({ events }) => events.length > 0);
    expect(spans.map(({ name }) => name)).toEqual(["chat any-model"]);
    expect(spans[0].events).toMatchObject([
      { name: "tool_repair.ignored" },
      {
        name: "tool_repair.repaired",
        attributes: {
          "gen_ai.tool.call.id": "call_1_0",
          "tool_repair.rules": ["quoted-scalar"],
          "tool_repair.tags.team": "a",
        },
      },
      { name: "tool_repair.asked", attributes: { "tool_repair.reason": "lost-call", "tool_repair.result": "call" } },
    ]);
    expect(JSON.stringify(spans[0].events)).not.toContain("SECRET");
  });

  test("a request's options override the middleware's, and its tags join them", async () => {
    const options = { tags: { app: "shop" } };
    const { ran, events, requests } = await run([STRAY], { options, ...own({ strict: true, tags: { team: "a" } }) });
    expect({ ran, events }).toMatchObject({
      ran: [],
      events: [{ outcome: "refused", tags: { app: "shop", team: "a" } }],
    });
    expect(JSON.stringify(requests)).not.toContain("team");
  });

  test.each([{ observe: true }, { exemptTools: ["read"] }, { disableRules: ["quoted-scalar"] }])(
    "the hook follows a request's %j",
    async (options) => {
      expect((await run([FAULTY], own(options))).ran).toEqual([]);
    },
  );

  test.each([
    [{ strcit: true }, /no option "strcit"/],
    [{ leakedCalls: "yes" }, /leakedCalls must be one of/],
    [{ rules: [] }, /rules is not plain data/],
  ])("a request's %j is a clear error, and nothing is sent", async (options, message) => {
    const { error, requests } = await run([FAULTY], own(options));
    expect({ message: error.message, requests }).toEqual({ message: expect.stringMatching(message), requests: [] });
  });

  test("options on a message or a part are not read", async () => {
    const options = own({ leakedCalls: "recover" });
    const messages = [{ role: "user", content: [{ type: "text", text: "Go.", ...options }], ...options }];
    expect((await run([{ text: LEAK }], { messages })).ran).toEqual([]);
  });

  describe("two layers", () => {
    const between = defaultSettingsMiddleware({ settings: { temperature: 0, providerOptions: { other: {} } } });

    test.each([
      [{ strict: true }, {}, "refused"],
      [{}, { strict: true }, "refused"],
      [{ strict: false }, { strict: true }, "declined"],
    ])("with %j outside and %j inside, a call is judged once and %s", async (options, inner, outcome) => {
      const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
      const { events, results } = await run([STRAY], { options, inner: [between, toolRepair(inner)] });
      expect(events).toMatchObject([{ outcome }]);
      expect(results).toEqual([expect.stringContaining("colour")]);
      expect(results[0].split("colour")).toHaveLength(2);
      expect(warn.mock.calls).toEqual([[expect.stringContaining("the outer one wins")]]);
    });

    test("ask again once between them", async () => {
      vi.spyOn(console, "warn").mockImplementation(() => {});
      const { requests } = await runAgent(mode, [{ finish: "tool_calls" }], { inner: [toolRepair()] });
      expect(requests).toHaveLength(2);
    });

    test("a layer that only observes switches nothing off", async () => {
      const { ran } = await run([FAULTY], { options: { observe: true }, inner: [toolRepair()] });
      expect(ran).toEqual([["read", { path: "SECRET", limit: 5 }]]);
    });
  });
});
