// Breaks the code that decides what runs, in one small way at a time, and checks that a test fails each time.
// Each target has its own tests, since a mutant that survives is run against every test that reaches it.
const TARGETS = {
  loss: {
    mutate: ["src/calls/safety/*.ts"],
    testFiles: ["test/calls/{rules,loss,effects,form,custom-rules}.test.ts"],
  },
  rules: {
    mutate: ["src/calls/rules/*.ts", "src/calls/values/renames.ts"],
    testFiles: ["test/calls/{rules,loss}.test.ts"],
  },
  gates: {
    mutate: ["src/text/{gates,stage,copies,held-reply,rejected-calls}.ts", "src/driver/native-calls.ts"],
    testFiles: ["test/gates/gates.test.ts"],
  },
  driver: {
    mutate: ["src/driver/**/*.ts", "!src/driver/native-calls.ts"],
    testFiles: ["test/driver/*.test.ts", "test/gates/gates.test.ts"],
  },
  stores: {
    mutate: [
      "src/base/cache.ts",
      "src/apis/http/{memory,call-facts,digest}.ts",
      "src/apis/responses/{links,stored}.ts",
    ],
    testFiles: [
      "test/base/cache.test.ts",
      "test/hosts/fetch/{memory,notes}.test.ts",
      "test/apis/responses/stored.test.ts",
    ],
  },
  request: {
    mutate: ["src/request/**/*.ts"],
    testFiles: ["test/request/**/*.test.ts", "test/hosts/ai-sdk/notes.test.ts"],
  },
};

const target = process.env.MUTATE ?? "loss";
if (!Object.hasOwn(TARGETS, target)) throw new Error(`Set MUTATE to one of ${Object.keys(TARGETS).join(", ")}.`);

// The gates are written once for every host, so one host is enough to show that a test notices.
process.env.GATE_HOST = "the middleware, generateText";

export default {
  ...TARGETS[target],
  testRunner: "vitest",
  vitest: { configFile: "test/vitest.config.ts", related: false },
  coverageAnalysis: "perTest",
  // A constant is read once, when its module loads, so each such mutant would need a run of its own.
  ignoreStatic: true,
  concurrency: 1,
  incremental: true,
  incrementalFile: `.cache/mutation-${target}-incremental.json`,
  timeoutMS: 20_000,
  ignorePatterns: ["dist", ".cache"],
  tempDirName: `.cache/stryker-${target}`,
  reporters: ["clear-text", "json", "progress-append-only"],
  clearTextReporter: { reportTests: false, logTests: false },
  jsonReporter: { fileName: `.cache/mutation-${target}.json` },
};
