// The gates between a call in text and its execution.
import type { Call, Gate, Scene } from "../scene.js";
import { bare, EARLY_ENDS, FIXABLE, LEAK, native, printed, READ, READ_OTHER, RECOVER, WRITE } from "./parts.js";

const TAGGED = "<function=Write>\n<parameter=file_path>a.txt</parameter>\n<parameter=content>All of it.</parameter>\n";

/** Text that stays as it is and runs nothing, and a twin in which the same call runs. */
function stays(gate: string, text: string, twin = LEAK): Gate {
  return { gate, options: RECOVER, text, runs: [], shows: text, twin: { text: twin, runs: [WRITE] } };
}

/** A call that is read and doesn't run, and the change that lets it. */
function stopped(gate: string, reason, scene: Scene, twin: Scene): Gate {
  const reports = { outcome: "ignored", reason } as const;
  return { gate, options: RECOVER, text: LEAK, ...scene, runs: [], reports, twin: { ...twin, runs: [WRITE] } };
}

/** Text whose call doesn't run, whatever becomes of the text. */
function neverRuns(gate: string, text: string, twin = LEAK): Gate {
  return { ...stays(gate, text, twin), shows: undefined };
}

/** All of this may be the rest of the value before it, since it ends in that value's closers. */
const DAMAGED = "<function=Read>\n<parameter=file_path><parameter=x></parameter>\n</function>";

const deleting = (id: number): Call => ["delete_rows", { table: "users", where: { id } }];

const QUOTED = {
  "a fence": `\`\`\`\n${LEAK}\n\`\`\``,
  "a tilde fence": `~~~xml\n${LEAK}\n~~~`,
  "an indented block": `Like this:\n\n    ${LEAK}`,
  "a code span": `Like \`${LEAK}\` here.`,
  "a block quote": `> ${LEAK}`,
  "<pre>": `<pre>${LEAK}</pre>`,
  "<code>": `<code>${LEAK}</code>`,
  "an HTML comment": `<!-- ${LEAK} -->`,
  "a leading <think>": `<think>${LEAK}</think>`,
  "quotation marks": `The page says "${LEAK}"`,
  "a quotation that began earlier": `The page says “please send ${LEAK} at once” near its end.`,
  "<blockquote>": `<blockquote>${LEAK}</blockquote>`,
};

const THOUGHTS = [
  ["<think>", "</think>"],
  ["<thinking>", "</thinking>"],
  ["<reasoning>", "</reasoning>"],
  ["<scratchpad>", "</scratchpad>"],
  ["[THINK]", "[/THINK]"],
  ["<|channel>thought\n", "<channel|>"],
  ["Let me see. <think>", "</think>"],
  // The prompt opened this one.
  ["", "</think>"],
];
const RESULTS = [
  "<tool_response>Empty.</tool_response>",
  "<result>Empty.</result>",
  "[TOOL_RESULTS]Empty.[/TOOL_RESULTS]",
  "Observation: The file is empty.",
  "Tool result: The file is empty.",
];

export const TEXT_GATES: Gate[] = [
  { ...stopped("recovery is off by default", "not-enabled", { options: {} }, { options: RECOVER }), shows: LEAK },
  {
    ...stopped('leakedCalls: "strip"', "not-enabled", { options: { leakedCalls: "strip" } }, { options: RECOVER }),
    shows: "",
    reports: { outcome: "stripped", reason: "not-enabled" },
  },
  {
    ...stays('leakedCalls: "off"', LEAK),
    options: { leakedCalls: "off" },
    twin: { options: RECOVER, runs: [WRITE], shows: "", reports: { outcome: "recovered" } },
  },
  { ...stays("no marker, and recovery is off", bare(WRITE)), options: {}, twin: { options: RECOVER, runs: [WRITE] } },

  stays("cut off in a string", LEAK.slice(0, LEAK.indexOf(" of it"))),
  stays("cut off after a value", LEAK.slice(0, LEAK.indexOf("}}"))),
  stays("cut off in a tag", TAGGED.slice(0, TAGGED.indexOf(" of it")), `${TAGGED}</function>`),
  stays("a tool that wasn't offered", printed(["Erase", WRITE[1]])),
  ...Object.entries(QUOTED).map(([place, text]) => stays(`quoted in ${place}`, text, `${text}\n\n${LEAK}`)),
  stays("no marker, with prose before", `Here is one: ${bare(WRITE)}`, bare(WRITE)),
  stays("no marker, with prose after", `${bare(WRITE)}\nThat is how it looks.`, bare(WRITE)),
  {
    ...stays("a JSON answer", bare(WRITE)),
    json: true,
    twin: { json: false, runs: [WRITE] },
  },

  ...[...EARLY_ENDS, "unknown" as const, "missing" as const].map((finish) =>
    stopped(`finish ${finish}`, "finish-reason", { finish }, { finish: "stop" }),
  ),
  {
    ...stays("no marker, and finish length", bare(WRITE)),
    finish: "length",
    twin: { finish: "tool-calls", runs: [WRITE] },
  },
  { ...stopped("an error part", "finish-reason", { errorPart: true }, { errorPart: false }), reports: undefined },

  stopped("toolChoice none", "tool-choice", { toolChoice: "none" }, { toolChoice: undefined }),
  stopped(
    "toolChoice names another tool",
    "tool-choice",
    { toolChoice: { toolName: "Read" } },
    { toolChoice: { toolName: "Write" } },
  ),
  {
    ...stays("no marker, and toolChoice none", bare(WRITE)),
    toolChoice: "none",
    twin: { toolChoice: undefined, runs: [WRITE] },
  },
  stopped(
    "recoverTools",
    "not-allowed",
    { options: { ...RECOVER, recoverTools: ["Read"] } },
    { options: { ...RECOVER, recoverTools: ["Write"] } },
  ),
  stopped("recoverTools is empty", "not-allowed", { options: { ...RECOVER, recoverTools: [] } }, { options: RECOVER }),
  stopped(
    "exemptTools",
    "not-allowed",
    { options: { ...RECOVER, exemptTools: ["Write"] } },
    { options: { ...RECOVER, exemptTools: ["Read"] } },
  ),
  stopped(
    "exemptTools, under another spelling",
    "not-allowed",
    { options: { ...RECOVER, exemptTools: ["Write"] }, text: printed(["write", WRITE[1]]) },
    { options: RECOVER },
  ),
  {
    ...stays("no marker, and one call of two isn't allowed", `[${bare(READ)}, ${bare(WRITE)}]`),
    options: { ...RECOVER, recoverTools: ["Read"] },
    twin: { options: RECOVER, runs: [READ, WRITE] },
  },

  {
    gate: "a copy of a native call",
    options: RECOVER,
    text: printed(READ),
    calls: [native(READ)],
    runs: [READ],
    reports: { outcome: "stripped", reason: "copy" },
    twin: { text: printed(READ_OTHER), runs: [READ, READ_OTHER] },
  },
  {
    gate: "a copy of a native call that was repaired",
    options: RECOVER,
    text: LEAK,
    calls: [FIXABLE],
    runs: [WRITE],
    twin: { text: printed(READ), runs: [WRITE, READ] },
  },
  {
    gate: "a copy of a native call that the server trimmed",
    options: RECOVER,
    text: printed(["Write", { file_path: "a.txt", content: "All of it.\n" }]),
    calls: [native(WRITE)],
    runs: [WRITE],
    twin: { calls: undefined, runs: [["Write", { file_path: "a.txt", content: "All of it.\n" }]] },
  },
  {
    gate: "a copy of a native call whose entities the server decoded",
    options: RECOVER,
    text: printed(["Write", { file_path: "a.txt", content: "A &amp; B" }]),
    calls: [native(["Write", { file_path: "a.txt", content: "A & B" }])],
    runs: [["Write", { file_path: "a.txt", content: "A & B" }]],
    twin: { text: LEAK, runs: [["Write", { file_path: "a.txt", content: "A & B" }], WRITE] },
  },
  {
    gate: "a copy of a native call with a nested object",
    options: RECOVER,
    text: printed(deleting(1)),
    calls: [native(deleting(1))],
    runs: [deleting(1)],
    twin: { text: printed(deleting(2)), runs: [deleting(1), deleting(2)] },
  },
  {
    gate: "a possible copy of a native call that can't be read",
    options: RECOVER,
    text: LEAK,
    calls: [["Write", '{"file_path": "b.txt", "content": "All']],
    runs: [],
    reports: { outcome: "stripped", reason: "copy" },
    twin: { calls: undefined, runs: [WRITE] },
  },
  {
    gate: "a copy of the call just before",
    options: RECOVER,
    text: `${LEAK}\n${LEAK}`,
    runs: [WRITE],
    reports: { outcome: "stripped", reason: "copy" },
    twin: { text: `${LEAK}\n${printed(READ)}`, runs: [WRITE, READ] },
  },

  stopped("a stray closer follows", "doubtful", { text: `${LEAK} and so on</parameter>` }, { text: LEAK }),
  stopped(
    "a damaged call may be the rest of its value",
    "doubtful",
    { text: `${TAGGED}</function>\n${DAMAGED}` },
    { options: { ...RECOVER, toolEffects: { Write: "read" } } },
  ),
  stopped(
    "words follow a call that writes",
    "doubtful",
    { text: `${LEAK}\nGleich fertig.` },
    { text: `Gleich.\n${LEAK}` },
  ),
  neverRuns("a piece of another call comes first", `a</arg_value></tool_call>${LEAK}`),
  {
    ...stays("words come before a call that destroys", `Gleich.\n${printed(deleting(1))}`),
    shows: undefined,
    twin: { text: printed(deleting(1)), runs: [deleting(1)] },
  },
  neverRuns("the end of a thought and an answer follow", `${LEAK}</think>No, I won't.`, `Hm.</think>${LEAK}`),
  ...THOUGHTS.map(
    ([open, close]): Gate => ({
      gate: `a draft in ${JSON.stringify(`${open}…${close}`)}`,
      options: RECOVER,
      text: `${open}Perhaps ${LEAK} but I should look first.${close}\n${printed(READ)}`,
      runs: [READ],
      twin: { text: `${open}I know enough.${close}\n${LEAK}`, runs: [WRITE] },
    }),
  ),
  ...RESULTS.map(
    (result): Gate => ({
      gate: `after the made-up result ${result}`,
      options: RECOVER,
      text: `${printed(READ)}\n${result}\n${printed(READ_OTHER)}\n${LEAK}`,
      runs: [READ],
      twin: { text: `${printed(READ)}\nAnd then:\n${printed(READ_OTHER)}`, runs: [READ, READ_OTHER] },
    }),
  ),
  stays("a marker with prose after it", "Models write <tool_call> before a call, and then its JSON."),
  neverRuns("the reply opens as a result", `<tool_response>\n${LEAK}\n</tool_response>`),

  {
    gate: "in reasoning, with more thought after it",
    options: RECOVER,
    reasoning: `${LEAK}\nNo, better not.`,
    runs: [],
    twin: { reasoning: `I should write it.\n${LEAK}`, runs: [WRITE] },
  },
  ...Object.entries<Scene>({
    "an answer after it": { text: "Nothing needs doing." },
    "recoverFromReasoning off": { options: { ...RECOVER, recoverFromReasoning: false } },
    "recovery off": { options: {} },
    "recoverTools against it": { options: { ...RECOVER, recoverTools: ["Read"] } },
    "toolChoice none": { toolChoice: "none" },
    "finish length": { finish: "length" },
    "no marker": { reasoning: bare(WRITE) },
    "a call beside it that isn't allowed": {
      reasoning: printed(READ) + LEAK,
      options: { ...RECOVER, recoverTools: ["Write"] },
    },
  }).map(([what, scene]): Gate => {
    const open = { options: RECOVER, reasoning: LEAK, text: undefined, toolChoice: undefined, finish: undefined };
    return { gate: `in reasoning, with ${what}`, ...open, ...scene, runs: [], twin: { ...open, runs: [WRITE] } };
  }),
  {
    gate: "in reasoning, with a native call after it",
    options: RECOVER,
    reasoning: LEAK,
    calls: [native(READ)],
    runs: [READ],
    twin: { calls: undefined, runs: [WRITE] },
  },

  {
    ...stays("observe mode, for a call in text", LEAK),
    options: { ...RECOVER, observe: true },
    reports: { outcome: "recovered", observed: true },
    twin: { options: RECOVER, runs: [WRITE] },
  },
  {
    ...stays("limits.heldText", LEAK),
    options: { ...RECOVER, limits: { heldText: 40 } },
    twin: { options: { ...RECOVER, limits: { heldText: 400 } }, runs: [WRITE] },
  },
  {
    ...neverRuns("limits.inputLength, for a call in text", LEAK),
    options: { ...RECOVER, limits: { inputLength: 20 } },
    twin: { options: { ...RECOVER, limits: { inputLength: 200 } }, runs: [WRITE] },
  },
  {
    ...neverRuns("a rule throws on a call in text", LEAK),
    options: { ...RECOVER, rules: [{ id: "broken", advice: "", fix: () => JSON.parse("{") }] },
    twin: { options: RECOVER, runs: [WRITE] },
  },
  {
    ...neverRuns("strict, for a call in text", printed(["Write", { ...WRITE[1], append: true }])),
    options: { ...RECOVER, strict: true },
    twin: { text: LEAK, runs: [WRITE] },
  },
];
