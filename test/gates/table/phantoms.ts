// The gates on a second request. The model would answer it with a call.
import type { Gate, Scene } from "../scene.js";
import { LEAK, native, READ, RECOVER, WRITE } from "./parts.js";

const PHANTOM: Scene = { finish: "tool-calls", next: { calls: [native(READ)] } };
const ASKS = { ...PHANTOM, options: {}, toolChoice: undefined, text: undefined, errorPart: false };

export const PHANTOM_GATES: Gate[] = [
  ...Object.entries<Scene>({
    "an ordinary answer": { text: "Hello.", finish: "stop" },
    "the token limit": { finish: "length" },
    "an error part": { errorPart: true },
    "toolChoice none": { toolChoice: "none", text: "Hello." },
    'phantomCalls: "off"': { options: { phantomCalls: "off" } },
    'phantomCalls: "error"': { options: { phantomCalls: "error" }, needs: ["request"] },
    "observe mode": { options: { observe: true } },
  }).map(([what, scene]): Gate => {
    const twin = { ...ASKS, runs: [READ], requests: 2 };
    return { gate: `no second request for ${what}`, ...PHANTOM, ...scene, runs: [], requests: 1, twin };
  }),
  {
    gate: "no second request once the call is recovered",
    ...PHANTOM,
    options: RECOVER,
    text: LEAK,
    runs: [WRITE],
    requests: 1,
    twin: { text: "Reading.", runs: [READ], requests: 2 },
  },
  {
    gate: "no third request",
    finish: "tool-calls",
    text: "Reading.",
    runs: [],
    requests: 2,
    shows: "Reading.",
    twin: { next: { text: "Reading.", calls: [native(READ)] }, runs: [READ], requests: 2, shows: "Reading." },
  },
  {
    gate: "the second response meets the same gates",
    finish: "tool-calls",
    options: { ...RECOVER, recoverTools: ["Read"] },
    next: { text: LEAK },
    runs: [],
    requests: 2,
    twin: { options: RECOVER, runs: [WRITE], requests: 2 },
  },
];
