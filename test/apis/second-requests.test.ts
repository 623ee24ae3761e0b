// What each API tells the driver about a reply: whether it is empty, and what it used.
import { describe, expect, test } from "vitest";
import { createRepairFetch } from "../../src/hosts/fetch/index.js";
import * as messages from "./messages/server.js";
import { ASK as MESSAGES_ASK } from "./messages/support.js";
import * as responses from "./responses/server.js";
import { ASK as RESPONSES_ASK } from "./responses/support.js";

const APIS = {
  messages: {
    ask: MESSAGES_ASK,
    thought: { type: "redacted_thinking", data: "sealed" },
    call: messages.call("read", { path: "a" }),
    respond(blocks, stream) {
      const message = messages.messageOf(blocks);
      return stream ? messages.streamOf(messages.sseOf(messages.eventsOf(message))) : Response.json(message);
    },
  },
  responses: {
    ask: RESPONSES_ASK,
    thought: responses.reasoning("Hm."),
    call: responses.call("read", { path: "a" }),
    respond: (items, stream) => responses.respond(responses.responseOf(items), stream),
  },
};

describe.each(Object.entries(APIS))("%s", (route, { ask, thought, call, respond }) => {
  async function eventsAfter(first, stream) {
    const [events, replies] = [[], [[first], [call]]];
    const fetch = createRepairFetch({
      fetch: async () => respond(replies.shift(), stream),
      onRepair: (event) => events.push(event),
    });
    await (
      await fetch(`http://127.0.0.1/v1/${route}`, { method: "POST", body: JSON.stringify({ ...ask, stream }) })
    ).text();
    return events.filter(({ outcome }) => outcome !== "clean");
  }

  test.each([false, true])(
    "only a thought is asked for again, and the event has its usage, stream: %s",
    async (stream) => {
      expect(await eventsAfter(thought, stream)).toMatchObject([
        { outcome: "asked", usage: { inputTokens: 10, outputTokens: 5 } },
      ]);
    },
  );

  test.each([false, true])("a compaction is no empty reply, stream: %s", async (stream) => {
    expect(await eventsAfter({ type: "compaction", encrypted_content: "sealed" }, stream)).toEqual([]);
  });
});
