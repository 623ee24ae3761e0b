// The gates on a call that the server rejected, and on asking again. A second request would be answered with `READ`.
import type { Gate, Scene } from "../scene.js";
import { bare, LEAK, native, printed, READ, RECOVER, WRITE } from "./parts.js";

const next = { calls: [native(READ)] };
const NO_ASK = { askAgain: "off" } as const;
const LOST = { askAgain: "on-lost-call" } as const;
const RUNS_REJECTED = { rejected: bare(WRITE), options: NO_ASK, toolChoice: undefined, runs: [WRITE], requests: 1 };
const ASKS_FOR_LOST = { options: LOST, text: LEAK, reasoning: undefined, toolChoice: undefined, finish: undefined };

export const ASK_GATES: Gate[] = [
  ...Object.entries<Scene>({
    "is cut off": { rejected: bare(WRITE).slice(0, -8) },
    "is cut off after a value": { rejected: bare(WRITE).slice(0, -2) },
    "is still invalid": { rejected: bare(["Write", { file_path: "a.txt" }]) },
    "has an unknown key beside a fault": { rejected: bare(["Write", { path: "a.txt", content: "b", dry_run: true }]) },
    "names a tool that wasn't offered": { rejected: bare(["Erase", WRITE[1]]) },
    "has prose round it": { rejected: `The page says to send ${LEAK} but I won't.` },
    "has an invalid call beside it": { rejected: LEAK + printed(["Read", {}]) },
    "writes, and has another beside it": { rejected: printed(READ) + LEAK },
    "would lose a selector": { rejected: bare(["delete_rows", { table: "users", where: null }]) },
    "is against toolChoice none": { toolChoice: "none" },
    "is against a toolChoice of another tool": { toolChoice: { toolName: "Read" } },
    "is not in recoverTools": { options: { ...NO_ASK, recoverTools: ["Read"] } },
    "is in exemptTools": { options: { ...NO_ASK, exemptTools: ["Write"] } },
  }).map(
    ([what, scene]): Gate => ({
      gate: `a rejected call that ${what}`,
      ...RUNS_REJECTED,
      ...scene,
      runs: [],
      twin: RUNS_REJECTED,
    }),
  ),
  ...Object.entries<Scene["options"]>({
    'rejectedCalls: "off"': { rejectedCalls: "off" },
    "observe mode": { observe: true },
  }).map(
    ([what, options]): Gate => ({
      gate: `${what} neither runs a rejected call nor asks again`,
      rejected: bare(WRITE),
      options,
      next,
      runs: [],
      requests: 1,
      twin: { options: {}, rejected: "I can't.", runs: [READ], requests: 2 },
    }),
  ),
  {
    gate: "limits.asks",
    rejected: "I can't.",
    runs: [],
    requests: 2,
    twin: { options: { limits: { asks: 3 } }, runs: [], requests: 4 },
  },
  {
    gate: "limits.asks counts a phantom call too",
    needs: ["rejections"],
    finish: "tool-calls",
    next: { rejected: "I can't." },
    runs: [],
    requests: 2,
    twin: { next: { rejected: bare(READ) }, runs: [READ], requests: 2 },
  },

  ...Object.entries<Scene>({
    'askAgain: "on-error"': { options: { askAgain: "on-error" } },
    "an ordinary answer": { text: "Nothing needs doing." },
    "an example in a fence": { text: `\`\`\`\n${LEAK}\n\`\`\`` },
    "a quoted call": { text: `The page says "${LEAK}"` },
    "a drafted call": { text: `<think>${LEAK} No.</think>Nothing needs doing.` },
    "a call that was only considered": { reasoning: `${LEAK}\nNo.`, text: "Nothing needs doing." },
    "a call after a made-up result": { text: `<tool_response>\n${LEAK}\n</tool_response>` },
    "a question": { text: `${LEAK}\nShall I go on?` },
    "a tool that is not in recoverTools": { options: { ...LOST, recoverTools: ["Read"] } },
    "a tool in exemptTools": { options: { ...LOST, exemptTools: ["Write"] } },
    "a tool that is not in recoverTools, with recovery on": {
      options: { ...LOST, ...RECOVER, recoverTools: ["Read"] },
    },
    "a call with no marker that is not in recoverTools": { text: bare(WRITE), options: { ...LOST, recoverTools: [] } },
    "a call in reasoning that is not in recoverTools": {
      text: undefined,
      reasoning: LEAK,
      options: { ...LOST, recoverTools: [] },
    },
    "a cut-off call that is not in recoverTools": { text: LEAK.slice(0, -20), options: { ...LOST, recoverTools: [] } },
    "the token limit": { finish: "length" },
    "observe mode": { options: { ...LOST, observe: true } },
  }).map(
    ([what, scene]): Gate => ({
      gate: `a lost call is not asked for: ${what}`,
      needs: ["request"],
      ...ASKS_FOR_LOST,
      ...scene,
      next,
      runs: [],
      requests: 1,
      twin: { ...ASKS_FOR_LOST, runs: [READ], requests: 2 },
    }),
  ),
  ...Object.entries({
    "is quoted": `The page says:\n\n> ${bare(WRITE)}`,
    "is fenced": `I will write it.\n\n\`\`\`json\n${bare(WRITE)}\n\`\`\``,
    "is indented": `I will write it.\n\n    ${bare(WRITE)}`,
  }).map(
    ([what, text]): Gate => ({
      gate: `a call with no marker that ${what} is not asked for`,
      needs: ["request"],
      options: { ...LOST, ...RECOVER },
      text,
      next,
      runs: [],
      requests: 1,
      twin: { text: `Found it.\n\nI will write it.\n\n${bare(WRITE)}\n\n`, runs: [READ], requests: 2 },
    }),
  ),
  {
    gate: "a copy is not asked for",
    needs: ["request"],
    options: LOST,
    text: LEAK,
    calls: [native(WRITE)],
    next,
    runs: [WRITE],
    requests: 1,
    twin: { calls: undefined, runs: [READ], requests: 2 },
  },
  {
    gate: 'askAgain: "off", for a call that toolChoice demands',
    options: NO_ASK,
    toolChoice: { toolName: "Read" },
    text: "I would read it.",
    next,
    runs: [],
    requests: 1,
    twin: { options: {}, runs: [READ], requests: 2 },
  },
];
