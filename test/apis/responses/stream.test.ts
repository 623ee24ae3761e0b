import fc from "fast-check";
import { afterEach, describe, expect, test, vi } from "vitest";
import { CUT, call, customCall, eventsOf, message, reasoning, responseOf, sseOf, streamOf } from "./server.js";
import { ASK, eventsIn, LEAK, RESPONSES_URL, scripted, TOOLS, through } from "./support.js";
import { expectWellFormed } from "./well-formed.js";

afterEach(() => vi.useRealTimers());

const recover = { leakedCalls: "recover" };
const SEARCH = { type: "web_search_call", action: { type: "search", query: "tides" } };
const MCP = { type: "mcp_call", name: "Read", server_label: "fs", arguments: "{'file': 1}", output: "Done." };
const FUTURE = { type: "hologram", depth: 3 };
const SOUND = [
  reasoning(`I could write ${LEAK}.`),
  message("One < two, and `<tool_call>` is a tag.\n", " More text."),
  SEARCH,
  MCP,
  FUTURE,
  message({ type: "refusal", refusal: "No." }),
  call("read", '{ "path" : "é" }'),
  call("list", "{}"),
  call("add_note", { text: "tide" }, "mcp__notes"),
  customCall("apply_patch", "{'not': json"),
];
const FAULTY = call("Read", "{'file': 'a',}");
const doneItems = (body: string) =>
  eventsIn(body).flatMap(({ type, item }) => (type.endsWith("item.done") ? item : []));
const ranIn = (body: string) => doneItems(body).flatMap((item) => (item.name ? `${item.name} ${item.arguments}` : []));

describe("what we don't change keeps its bytes", () => {
  test.each([1, 7, 1000])("in a stream with deltas of %i", async (size) => {
    const events = eventsOf(responseOf(SOUND), size);
    events.splice(3, 0, { type: "response.novelty", value: 1 });
    const chunks = sseOf(events).toSpliced(9, 0, ": a comment\n\n").concat("data: [DONE]\n\n");
    expect(await through(streamOf(chunks), recover)).toBe(chunks.join(""));
  });

  test("in a whole response and its request", async () => {
    const whole = JSON.stringify(responseOf(SOUND), null, 1);
    const send = vi.fn(async () => new Response(whole));
    const body = JSON.stringify(ASK, null, 1);
    const response = await scripted([], { ...recover, fetch: send }).fetch(RESPONSES_URL, { method: "POST", body });
    expect(await response.text()).toBe(whole);
    expect(send.mock.calls[0][1].body).toBe(body);
  });

  test("round a repair, but for the numbers of later events", async () => {
    const chunks = sseOf(eventsOf(responseOf([SOUND[0], FAULTY, SEARCH, MCP, SOUND.at(-1)])));
    const body = await through(streamOf(chunks));
    const unnumbered = (text: string) => text.replace(/"sequence_number":\d+/g, "");
    const others = chunks.filter((chunk) => !chunk.includes("item_0_1"));
    for (const chunk of others) expect(unnumbered(body)).toContain(unnumbered(chunk));
    expect(ranIn(body)[0]).toBe('read {"path":"a"}');
    expectWellFormed(eventsIn(body));
  });

  test.each([
    [{ observe: true }, {}],
    [{ apis: ["chat", "messages"] }, {}],
    [{}, { background: true }],
  ])("with %j and %j, even of a faulty stream", async (options, params) => {
    const chunks = sseOf(eventsOf(responseOf([message(LEAK), FAULTY])));
    expect(await through(streamOf(chunks), options, params)).toBe(chunks.join(""));
  });

  test("a 64-bit number in a changed response keeps its digits", async () => {
    const chunks = sseOf(eventsOf(responseOf([FAULTY], { seed: 1 })));
    const long = chunks.map((chunk) => chunk.replace('"seed":1', '"seed":12345678901234567891'));
    expect((await through(streamOf(long))).match(/12345678901234567891/g)).toHaveLength(3);
  });
});

test("any items give a well-formed stream that agrees with the whole response", async () => {
  const texts = ["Hi.", "", " ", LEAK, `Reading.\n${LEAK}`, `${LEAK}\nDone.`, "<tool_call>{", "a <", `${LEAK}${LEAK}`];
  const item = fc.oneof(
    fc.constantFrom(...SOUND),
    fc.constantFrom(
      FAULTY,
      call("list", "{'glob': "),
      call("read", '{"path":"a"}{"path":"b"}'),
      call("read", '{"path":"a","mode":1}'),
      call("nothing", "{}"),
      call("apply_patch", { patch: "x" }),
      call("mcp__notes.add_note", { text: "tide" }),
    ),
    fc.array(fc.constantFrom(...texts), { minLength: 1, maxLength: 2 }).map((parts) => message(...parts)),
  );
  const options = fc.record({ leakedCalls: fc.constantFrom("recover", "strip"), strict: fc.boolean() });
  const scene = fc.tuple(
    fc.array(item, { maxLength: 4 }),
    options,
    fc.constantFrom({}, CUT),
    fc.constantFrom(1, 9, 999),
  );
  // A stream has to refuse some of the calls that a whole response can leave as they came.
  const isRunnable = (ran: string) => !/Refused|'/.test(ran);
  const outcome = ({ ran, text, status }) => [
    status === "completed" && ran.filter(isRunnable),
    ran.length,
    text,
    status,
  ];
  const property = fc.asyncProperty(scene, async ([items, given, ending, size]) => {
    const response = responseOf(items, ending);
    const whole = await scripted([() => Response.json(response)], given).ask();
    const streamed = await scripted([() => streamOf(sseOf(eventsOf(response, size)))], given).ask({ stream: true });
    expect(outcome(streamed)).toEqual(outcome(whole));
  });
  await fc.assert(property, { numRuns: Number(process.env.PROPERTY_RUNS ?? 100), seed: 1 });
}, 120_000);

test("a message that was only a call leaves no item, and later items move up", async () => {
  const { output } = await scripted([[reasoning("Hm."), message(LEAK), SEARCH]], recover).ask({ stream: true });
  expect(output.map(({ type }) => type)).toEqual(["reasoning", "web_search_call", "function_call"]);
  expect(output[0].encrypted_content).toBe("sealed");
});

test.each([{}, { obfuscation: "a.b(" }, { logprobs: [{ delta: "x" }] }, { note: 'a "delta": "x"' }])(
  "long texts whose deltas have %j are read exactly, through escapes and into the next part",
  async (more) => {
    const prose = `${"Some words, é. ".repeat(20)}"Quoted" \\ and\n$& ${"more words ".repeat(20)}\n`;
    const streamFor = (items) =>
      sseOf(eventsOf(responseOf(items), 3).map((event) => ("delta" in event ? { ...more, ...event } : event)));
    const sound = streamFor([message(prose, prose), message(prose)]);
    expect(await through(streamOf(sound), recover)).toBe(sound.join(""));
    const { ask } = scripted([() => streamOf(streamFor([FAULTY, message(prose, prose + LEAK)]))], recover);
    const { text, ran } = await ask({ stream: true });
    expect([text.trimEnd(), ran.at(-1)]).toEqual([(prose + prose).trimEnd(), 'read {"path":"é.txt"}']);
  },
);

describe("from a slow server", () => {
  async function eventsFor(items, pauseMs: number) {
    vi.useFakeTimers({ toFake: ["Date"] });
    function* slowly() {
      for (const chunk of sseOf(eventsOf(responseOf(items), 4))) {
        vi.advanceTimersByTime(pauseMs);
        yield Buffer.from(chunk);
      }
    }
    const response = new Response(ReadableStream.from(slowly()), { headers: { "content-type": "text/event-stream" } });
    const events = eventsIn(await through(response));
    expectWellFormed(events);
    return events;
  }

  test("prose goes out as it comes, and a held call shows spaces", async () => {
    const events = await eventsFor([message("Reading the file."), FAULTY], 600);
    expect(events.filter(({ type }) => type === "response.output_text.delta")).toHaveLength(5);
    expect(events.at(-1).response.output[1].arguments).toMatch(/^ +\{"path":"a"\}$/);
  });

  test.each([
    message(LEAK),
    call("apply_patch", { input: "a long patch, which takes its time" }),
    call("apply_patch", { input: "a long patch", second: "key" }),
  ])("what can't be shown yet gets a keepalive event, but only after a long silence: %#", async (item) => {
    const hasKeepalive = async (pauseMs) => (await eventsFor([item], pauseMs)).some(({ type }) => type === "keepalive");
    expect([await hasKeepalive(600), await hasKeepalive(6000)]).toEqual([false, true]);
  });
});

test.each(["read", "list"])("a sound call to %s in more deltas than are held comes whole", async (name) => {
  const sent = call(name, { [name === "read" ? "path" : "glob"]: "a".repeat(5000) });
  expect((await scripted([[sent]]).ask({ stream: true })).calls).toMatchObject([sent]);
});

describe("servers that leave things out", () => {
  const without = (key: string) => (events) => events.map(({ [key]: _, ...event }) => event);
  const dropping = (pattern: RegExp) => (events) => events.filter(({ type }) => !pattern.test(type));
  const ending = (change) => (events) =>
    events.with(-1, { ...events.at(-1), response: change(events.at(-1).response) });
  const HABITS = {
    "no item ids": without("item_id"),
    "no output indexes": without("output_index"),
    "no content indexes": without("content_index"),
    "one index for every item": (events) =>
      events.map((one) => ("output_index" in one ? { ...one, output_index: 0 } : one)),
    "no content parts": dropping(/content_part/),
    "no deltas": dropping(/delta$/),
    "no ends of texts and arguments": dropping(/(?:text|arguments)\.done$/),
    "only finished items": dropping(/delta$|added$|(?:text|part|arguments)\.done$/),
    "an empty final output": ending((response) => ({ ...response, output: [] })),
    "new ids in the final output": ending((response) => ({
      ...response,
      output: response.output.map((item) => ({ ...item, id: `new_${item.id}` })),
    })),
  };

  describe.each(Object.entries(HABITS))("%s", (_name, habit) => {
    const chunksOf = (items) => sseOf(habit(eventsOf(responseOf(items))), false);

    test("a sound stream keeps its bytes", async () => {
      const chunks = chunksOf([reasoning("Hm."), message("a < b"), call("read", { path: "a" }), call("list", {})]);
      expect(await through(streamOf(chunks), recover, { tools: TOOLS })).toBe(chunks.join(""));
    });

    test("each call runs once", async () => {
      const repaired = await through(streamOf(chunksOf([message("Hi."), FAULTY, call("list", {})])));
      expect(ranIn(repaired)).toEqual(['read {"path":"a"}', "list {}"]);
      expect(eventsIn(repaired).at(-1).response.output).toHaveLength(3);
      const recovered = await through(streamOf(chunksOf([message(`Hi.\n${LEAK}`)])), recover);
      expect(ranIn(recovered)).toEqual(['read {"path":"é.txt"}']);
      expect(recovered).not.toContain("<tool_call>");
    });
  });

  test("a call that is only in the final response is repaired there", async () => {
    const events = eventsOf(responseOf([FAULTY]));
    const body = await through(streamOf(sseOf([events[0], events.at(-1)])));
    expect(eventsIn(body).at(-1).response.output).toMatchObject([{ name: "read", arguments: '{"path":"a"}' }]);
  });
});

describe("a stream that ends early", () => {
  test.each([FAULTY, message(LEAK)])("runs nothing of ours, wherever it is cut: %#", async (item) => {
    const text = sseOf(eventsOf(responseOf([item]), 20)).join("");
    for (let end = 0; end < text.length - 3; end += 41) {
      const body = await through(streamOf([text.slice(0, end)]), recover);
      expect(body).not.toMatch(/"arguments":"\{\\"path/);
    }
  });

  test("gives up the text that was held", async () => {
    const chunks = sseOf(eventsOf(responseOf([message("See <tool_call>{")]))).slice(0, -4);
    expect(await through(streamOf(chunks), recover)).toContain('"delta":"See');
    const deltas = eventsIn(await through(streamOf(chunks), recover)).map(({ delta = "" }) => delta);
    expect(deltas.join("")).toBe("See <tool_call>{");
  });

  test("an item that is incomplete is not repaired, whatever the response says", async () => {
    const { ran } = await scripted([[{ ...FAULTY, status: "incomplete" }]]).ask();
    expect(ran).toEqual(["Read {'file': 'a',}"]);
  });
});
