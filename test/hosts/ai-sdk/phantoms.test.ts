import { APICallError } from "ai";
import { describe, expect, test } from "vitest";
import { call, DONE, MODES, runAgent } from "../../support/agent.js";

const phantom = (text) => ({ text, finish: "tool_calls" });
const READ_A = call("read", { path: "/a" });

describe.each(MODES)("%s", (mode) => {
  test.each([
    ["Let me look.", "Let me look."],
    ["\nLet me look. Now.", "Let me look. Now."],
    ["Let me", "Let me look."],
    [undefined, "Let me look."],
    ["Let me check.", "Let me look.\n\nLet me check."],
  ])("a retry that says %j shows %j, and all usage counts", async (second, shown) => {
    const { ran, text, events, result } = await runAgent(mode, [
      phantom("Let me look."),
      { ...READ_A, text: second },
      DONE,
    ]);
    expect({ ran, text }).toEqual({ ran: [["read", { path: "/a" }]], text: `${shown}Done.` });
    expect(events).toMatchObject([{ outcome: "phantom", reason: "retried" }]);
    expect((await result.steps)[0].usage).toMatchObject({ inputTokens: 20, outputTokens: 10 });
  });

  test("a second phantom with text ends normally, with a warning", async () => {
    const { text, error, logged, requests, events, result } = await runAgent(mode, [phantom("It is 4.")]);
    expect({ text, error, finish: await result.finishReason }).toEqual({
      text: "It is 4.",
      error: undefined,
      finish: "stop",
    });
    expect(logged).toEqual([expect.stringContaining("no tool call")]);
    expect(events.map((event) => event.reason)).toEqual(["retried", "ended"]);
    expect(requests).toHaveLength(2);
  });

  test("a second empty phantom is an error that the SDK doesn't retry", async () => {
    const { error, requests, events } = await runAgent(mode, [phantom()], { maxRetries: 2 });
    expect(error).toMatchObject({ message: expect.stringContaining("no tool call"), isRetryable: false });
    expect(events.map((event) => event.reason)).toEqual(["retried", "failed"]);
    expect(requests).toHaveLength(2);
  });

  test("error mode raises a retryable error at once", async () => {
    const { error, requests, events } = await runAgent(mode, [phantom()], { options: { phantomCalls: "error" } });
    expect(APICallError.isInstance(error) && error.isRetryable).toBe(true);
    expect(events).toMatchObject([{ outcome: "phantom", reason: "failed" }]);
    expect(requests).toHaveLength(1);
  });

  test("off does nothing, and a recovered call is no phantom", async () => {
    expect(await runAgent(mode, [phantom()], { options: { phantomCalls: "off" } })).toMatchObject({
      events: [],
      requests: [{}],
    });
    const { events } = await runAgent(mode, [phantom('[TOOL_CALLS]read[ARGS]{"path":"/a"}'), DONE], {
      options: { leakedCalls: "recover" },
    });
    expect(events).toMatchObject([{ outcome: "recovered" }]);
  });

  test("there is no retry after an abort", async () => {
    const controller = new AbortController();
    const options = { onRepair: () => controller.abort() };
    const { requests, ran } = await runAgent(mode, [phantom(), READ_A], { options, abortSignal: controller.signal });
    expect({ requests: requests.length, ran }).toEqual({ requests: 1, ran: [] });
  });

  test("a retry that fails leaves the text as the answer", async () => {
    const script = (_, index) => (index === 0 ? phantom("It is 4.") : JSON.parse("{"));
    const { text, error, result } = await runAgent(mode, script);
    expect({ text, error, finish: await result.finishReason }).toEqual({ text: "It is 4.", finish: "stop" });
  });

  test("with no text, a retry that fails gives its own error", async () => {
    const script = (_, index) => (index === 0 ? phantom() : JSON.parse("{"));
    expect((await runAgent(mode, script)).error.message).toMatch(/JSON/);
  });
});
