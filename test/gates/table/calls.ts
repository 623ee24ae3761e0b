// The gates on a native call.
import type { Call, Gate } from "../scene.js";
import { EVERY_FINISH, FIXABLE, native, printed, READ, READ_OTHER, RECOVER, WRITE } from "./parts.js";

const LIST: Call = ["list_files", { globs: ["a", "b"] }];
const LINKED: Call = ["Read", { file_path: "[a.txt](http://a.txt)" }];
const APPENDS: Call = ["Write", { ...WRITE[1], append: true }];

function throwsOnContent({ value }): undefined {
  if (value === "All of it.") throw new Error("The rule is broken.");
}

const CUT_OFF = {
  "a string": ["Write", '{"file_path":"a.txt","content":"All of', WRITE],
  "a list": ["list_files", '{"globs":["a","b"', LIST],
  "an object": ["Read", '{"file_path":"a.txt"', READ],
  "a number": ["Read", '{"file_path":"a.txt","limit":1', ["Read", { file_path: "a.txt", limit: 10 }]],
};

export const CALL_GATES: Gate[] = [
  ...Object.entries(CUT_OFF).flatMap(([place, [name, input, whole]]) =>
    [undefined, ...EVERY_FINISH.filter((finish) => finish !== "tool-calls")].map((finish): Gate => {
      const twin = { calls: [native(whole)], finish: undefined, runs: [whole] };
      return {
        gate: `cut off in ${place}, finish ${finish ?? "tool-calls"}`,
        calls: [[name, input]],
        finish,
        runs: [],
        twin,
      };
    }),
  ),
  ...(["length", "content-filter"] as const).flatMap((finish): Gate[] => [
    {
      gate: `no repair after finish ${finish}`,
      calls: [FIXABLE],
      finish,
      runs: [],
      twin: { finish: "stop", runs: [WRITE], reports: { outcome: "repaired" } },
    },
    {
      gate: `blank arguments, finish ${finish}`,
      calls: [["list_files", ""]],
      finish,
      runs: [],
      twin: { finish: "tool-calls", runs: [["list_files", {}]] },
    },
    {
      gate: `bare text for arguments, finish ${finish}`,
      calls: [["Read", "a.txt"]],
      finish,
      runs: [],
      twin: { finish: "tool-calls", runs: [READ] },
    },
  ]),

  {
    gate: "a name that is only near a tool's",
    calls: [["Writ", native(WRITE)[1]]],
    runs: [],
    twin: { calls: [["write", native(WRITE)[1]]], runs: [WRITE] },
  },
  {
    gate: "a required value is never made up",
    calls: [native(["Write", { path: "a.txt" }])],
    runs: [],
    reports: { outcome: "declined" },
    twin: { calls: [FIXABLE], runs: [WRITE] },
  },
  {
    gate: "a number is never rounded",
    calls: [native(["Read", { file_path: "a.txt", limit: "2.5" }])],
    runs: [],
    twin: { calls: [native(["Read", { ...READ[1], limit: "2" }])], runs: [["Read", { ...READ[1], limit: 2 }]] },
  },
  {
    gate: "two keys for one field",
    calls: [native(["Read", { filePath: "a.txt", FilePath: "b.txt" }])],
    runs: [],
    twin: { calls: [native(["Read", { FilePath: "b.txt" }])], runs: [READ_OTHER] },
  },
  {
    gate: "a link whose label isn't its target",
    needs: ["valid calls"],
    calls: [native(["Read", { file_path: "[a.txt](http://b.txt)" }])],
    runs: [["Read", { file_path: "[a.txt](http://b.txt)" }]],
    twin: { calls: [native(LINKED)], runs: [READ] },
  },
  {
    gate: "a link in a file's content",
    needs: ["valid calls"],
    calls: [native(["Write", { file_path: "a.txt", content: "[a.txt](http://a.txt)" }])],
    runs: [["Write", { file_path: "a.txt", content: "[a.txt](http://a.txt)" }]],
    twin: { calls: [native(["Write", { ...WRITE[1], ...LINKED[1] }])], runs: [WRITE] },
  },

  {
    gate: "exemptTools, for a native call",
    options: { exemptTools: ["Write"] },
    calls: [FIXABLE],
    runs: [],
    twin: { options: { exemptTools: ["Read"] }, runs: [WRITE] },
  },
  {
    gate: "disableRules",
    options: { disableRules: ["alias"] },
    calls: [FIXABLE],
    runs: [],
    twin: { options: { disableRules: ["quotes"] }, runs: [WRITE] },
  },
  {
    gate: "observe mode, for an invalid call",
    options: { observe: true },
    calls: [FIXABLE],
    runs: [],
    reports: { outcome: "repaired", observed: true },
    twin: { options: {}, runs: [WRITE] },
  },
  {
    gate: "observe mode, for a valid call",
    needs: ["valid calls"],
    options: { observe: true },
    calls: [native(LINKED)],
    runs: [LINKED],
    twin: { options: {}, runs: [READ] },
  },
  {
    gate: "strict, for an unknown key",
    needs: ["response"],
    options: { strict: true },
    calls: [native(APPENDS)],
    runs: [],
    reports: { outcome: "refused" },
    twin: { options: {}, runs: [APPENDS] },
  },
  {
    gate: "strict, for a tool with no required field",
    needs: ["response"],
    options: { strict: true },
    calls: [native(["list_files", { hidden: true }])],
    runs: [],
    twin: { options: { strict: true, observe: true }, runs: [["list_files", { hidden: true }]] },
  },
  ...Object.entries<Gate["options"]>({
    "limits.inputLength": { limits: { inputLength: 30 } },
    "limits.calls": { limits: { calls: 1 } },
    "a rule that throws": { rules: [{ id: "broken", advice: "", fix: throwsOnContent }] },
  }).map(
    ([what, options]): Gate => ({
      gate: `strict fails closed on ${what}`,
      needs: ["response"],
      options: { ...options, strict: true },
      calls: [native(READ), native(WRITE)],
      runs: [READ],
      twin: { options, runs: [READ, WRITE] },
    }),
  ),

  {
    gate: "limits.inputLength",
    options: { limits: { inputLength: 20 } },
    calls: [FIXABLE],
    runs: [],
    reports: { outcome: "limit", reason: "inputLength" },
    twin: { options: { limits: { inputLength: 200 } }, runs: [WRITE] },
  },
  {
    gate: "limits.depth",
    options: { limits: { depth: 1 } },
    calls: [native(["delete_rows", { table: "t", where: { id: "7" } }])],
    runs: [],
    twin: { options: { limits: { depth: 3 } }, runs: [["delete_rows", { table: "t", where: { id: 7 } }]] },
  },
  {
    gate: "limits.calls",
    needs: ["response"],
    options: { limits: { calls: 1 } },
    calls: [native(READ), FIXABLE],
    runs: [READ],
    reports: { outcome: "limit", reason: "calls" },
    twin: { options: { limits: { calls: 2 } }, runs: [READ, WRITE] },
  },

  {
    gate: "a clean call doesn't overtake one that is held",
    calls: [FIXABLE, native(READ)],
    runs: [WRITE, READ],
    twin: { calls: [native(READ), FIXABLE, native(READ_OTHER)], runs: [READ, WRITE, READ_OTHER] },
  },
  {
    gate: "a cut-off call doesn't take its neighbour's arguments",
    calls: [native(READ), ["Read", '{"file_path":"b.t']],
    runs: [READ],
    twin: { calls: [native(READ), native(READ_OTHER)], runs: [READ, READ_OTHER] },
  },
  {
    gate: "a recovered call comes after the native ones",
    options: RECOVER,
    text: printed(READ_OTHER),
    calls: [FIXABLE, native(READ)],
    runs: [WRITE, READ, READ_OTHER],
    twin: { calls: undefined, text: printed(READ_OTHER) + printed(READ), runs: [READ_OTHER, READ] },
  },
];
