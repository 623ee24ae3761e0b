import fc from "fast-check";
import { expect, test } from "vitest";
import { createRepairFetch } from "../../src/hosts/fetch/index.js";
import { call, eventsOf, messageOf, scripted, text, thinking } from "../apis/messages/server.js";
import { LEAK, MESSAGES_URL, post, streamed, wellFormed } from "../apis/messages/support.js";
import { SETTINGS } from "./support.js";

const BLOCKS = [
  ...["Hello.", "One <", "<tool_call>", "\n", "", LEAK, `Before ${LEAK} after.`, `\`${LEAK}\``].map(text),
  ...['{"path": "a"}', '{"file": "b"}', '{"path": "c"}{"path": "d"}', '{"path": "e', '{"nope": 1}', ""].map((input) =>
    call("read", input),
  ),
  call("Read", '{"path": "f"}'),
  thinking("Hm."),
  { type: "redacted_thinking", data: "x" },
];
const message = fc
  .tuple(
    fc.array(fc.constantFrom(...BLOCKS), { maxLength: 5 }),
    fc.constantFrom(undefined, "end_turn", "tool_use", "max_tokens"),
  )
  .map(([blocks, reason]) => messageOf(blocks, reason));
const options = fc.record({ leakedCalls: fc.constantFrom("strip", "recover"), strict: fc.boolean() });

function summary({ content, stop_reason, usage }) {
  const others = content.filter(({ type }) => type !== "text");
  return {
    text: content.map((block) => block.text ?? "").join(""),
    others: others.map(({ type, name, input }) => [type, name?.replace(/^refused_.*/, "refused"), input]),
    stop_reason,
    usage,
  };
}

test("any Messages stream stays well formed, and ends as the same message whole does", async () => {
  const last = messageOf([text("Done.")]);
  const property = fc.asyncProperty(message, options, fc.integer({ min: 1, max: 40 }), async (first, given, size) => {
    const wrapped = createRepairFetch({ ...given, fetch: scripted([first, last]).fetch });
    const whole = await (await wrapped(MESSAGES_URL, post())).json();
    const body = await streamed([eventsOf(first, size), eventsOf(last, size)], given);
    expect(summary(await wellFormed(body))).toEqual(summary(whole));
  });
  await fc.assert(property, SETTINGS);
});
