// The gates between a reply and a JSON answer.
import type { Gate, Scene } from "../scene.js";
import { bare, EARLY_ENDS, LEAK, RECOVER, WRITE } from "./parts.js";

const schema = {
  type: "object",
  properties: { year: { type: "integer" }, title: { type: "string" }, tags: { type: "array" } },
  required: ["title", "tags"],
  additionalProperties: false,
};
const BOOK = { title: "Tides", tags: [] };
const VALID = JSON.stringify(BOOK);
const FAULTY = '{"title":"Tides","year":null,"tags":[]}';
// Its first member is the faulty one, so none of it goes out in a stream either.
const BROKEN = '{"year":"soon","title":"Tides","tags":[]}';
const ASKED = { json: true, schema, runs: [] };
const next = { text: VALID };

/** A reply that gives no JSON and no second request, and the change that makes it the answer. */
function fails(what: string, scene: Scene, twin: Scene, answers: unknown = BOOK): Gate {
  const gate = `no answer comes of ${what}`;
  return {
    gate,
    ...ASKED,
    next,
    ...scene,
    answers: null,
    requests: 1,
    twin: { ...twin, runs: [], answers, requests: 1 },
  };
}

/** The same, for a reply that is asked for again, and comes again as it was. */
function failsTwice(what: string, scene: Scene, twin: Scene, answers?: unknown): Gate {
  const again = { text: scene.text, reasoning: scene.reasoning };
  return { ...fails(what, scene, twin, answers), next: again, requests: undefined };
}

const oneField = (field: object) => ({ type: "object", properties: { result: field }, required: ["result"] });

export const ANSWER_GATES: Gate[] = [
  ...Object.entries({
    "an example": `I couldn't find it; an example would be ${VALID}`,
    "a lead-in with a doubt": `Here is a sample record: ${VALID}`,
    "a remark that takes it back": `\`\`\`json\n${VALID}\n\`\`\`\nI made the title up.`,
    "two different answers": `${VALID}\n{"title":"Waves","tags":[]}`,
    "JSON that is cut off": VALID.slice(0, -2),
    "JSON that could have gone on": VALID.slice(0, -1),
    "a draft in a thought": `<think>${VALID}</think>`,
    "a refusal": "I can't help with that.",
  }).map(([what, text]) => failsTwice(what, { text }, { text: `Here is the record: ${FAULTY}` })),
  {
    ...fails("a null for a required value", { text: '{"title":null,"tags":[]}' }, { text: FAULTY }),
    answers: { title: null, tags: [] },
  },
  fails("words that end in a question", { text: "どの本ですか？" }, { text: FAULTY }),
  ...EARLY_ENDS.flatMap((finish) => [
    fails(`a fence that ends with ${finish}`, { text: `\`\`\`json\n${VALID}`, finish }, { finish: undefined }),
    fails(`reasoning that ends with ${finish}`, { reasoning: VALID, finish }, { finish: undefined }),
  ]),
  failsTwice("reasoning with words round the JSON", { reasoning: `Here it is: ${VALID}` }, { reasoning: VALID }),
  failsTwice("reasoning beside a refusal", { reasoning: VALID, text: "I won't say." }, { text: undefined }),
  failsTwice(
    "bare text that is not an option",
    { text: "yes", schema: oneField({ type: "string" }) },
    { schema: oneField({ type: "string", enum: ["yes", "no"] }) },
    { result: "yes" },
  ),
  ...[{ structuredOutput: "off" } as const, { observe: true }].map((options) =>
    fails(`a fence with ${JSON.stringify(options)}`, { text: `\`\`\`\n${VALID}\n\`\`\``, options }, { options: {} }),
  ),
  {
    gate: "with no schema, an answer's values stay as they are",
    ...ASKED,
    schema: undefined,
    text: '{"title":"Tides","tags":[],"year":"1999",}',
    answers: { ...BOOK, year: "1999" },
    twin: { schema, runs: [], answers: { ...BOOK, year: 1999 } },
  },
  {
    gate: "an answer is repaired whole or not at all",
    ...ASKED,
    needs: ["later answers"],
    options: { askAgain: "off" },
    text: '{"year":"1999","title":"Tides"}',
    next,
    answers: { year: "1999", title: "Tides" },
    requests: 1,
    twin: { options: {}, runs: [], answers: BOOK, requests: 2 },
  },
  {
    gate: "an answer is asked for once more, and then the first stands",
    ...ASKED,
    needs: ["later answers"],
    text: BROKEN,
    next: { text: '{"title":"Waves"}' },
    shows: BROKEN,
    requests: 2,
    twin: { next, runs: [], shows: VALID, requests: 2 },
  },
  {
    gate: "a call in an answer's string is data",
    ...ASKED,
    options: RECOVER,
    text: `{'tags': [], 'title': '}\n\n${LEAK}\n'}`,
    answers: { tags: [], title: `}\n\n${LEAK}\n` },
    twin: { text: LEAK, runs: [WRITE] },
  },
  {
    gate: "an answer whose schema has a call's shape doesn't run",
    ...ASKED,
    schema: { type: "object", properties: { name: {}, arguments: {} }, required: ["name"] },
    options: RECOVER,
    text: bare(WRITE),
    shows: bare(WRITE),
    twin: { schema, runs: [WRITE] },
  },
];
