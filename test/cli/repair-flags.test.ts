import { parseArgs } from "node:util";
import { expect, test } from "vitest";
import { REPAIR_FLAGS, REPAIR_HELP, repairOptionsFrom } from "../../src/cli/repair-flags.js";
import { resolveOptions } from "../../src/options.js";

const optionsFor = (...args: string[]) => repairOptionsFrom(parseArgs({ args, options: REPAIR_FLAGS }).values);

const SAMPLES = {
  "--leaked-calls=recover": { leakedCalls: "recover" },
  "--phantom-calls=error": { phantomCalls: "error" },
  "--rejected-calls=off": { rejectedCalls: "off" },
  "--ask-again=on-lost-call": { askAgain: "on-lost-call" },
  "--max-asks=0": { limits: { asks: 0 } },
  "--adapt-requests=off": { adaptRequests: "off" },
  "--prompted-tools=always": { promptedTools: "always" },
  "--history=off": { history: "off" },
  "--replay-recovered=text": { replayRecovered: "text" },
  "--structured-output=off": { structuredOutput: "off" },
  "--tool-effects=tidy=destroy, *=read": { toolEffects: { tidy: "destroy", "*": "read" } },
  "--name-aliases=bash=shell,read=cat,bash=sh": { nameAliases: { bash: ["shell", "sh"], read: ["cat"] } },
  "--recover-tools=": { recoverTools: [] },
  "--exempt-tools=a, b": { exemptTools: ["a", "b"] },
  "--disable-rules=alias": { disableRules: ["alias"] },
  "--strict": { strict: true },
};

test.each(Object.entries(SAMPLES))("%s sets its option, and the library takes it", (flag, options) => {
  expect(optionsFor(flag)).toStrictEqual(options);
  expect(() => resolveOptions(optionsFor(flag))).not.toThrow();
});

test("every flag has a sample here and a line in the help", () => {
  expect(REPAIR_HELP.match(/--[\w-]+/g)).toEqual(Object.keys(SAMPLES).map((flag) => flag.split("=")[0]));
});

test("a second --tool-effects adds to the first", () => {
  expect(optionsFor("--tool-effects=a=destroy", "--tool-effects=b=read")).toEqual({
    toolEffects: { a: "destroy", b: "read" },
  });
});

test("no flag sets no option", () => {
  expect(optionsFor()).toStrictEqual({});
});
