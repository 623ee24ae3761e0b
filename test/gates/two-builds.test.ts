// A process can load the ES build and the CommonJS build. Their classes and symbols are not each other's.
import { beforeAll, describe, expect, test, vi } from "vitest";
import { repairToolCall, toolRepair } from "../../src/index.js";
import { step } from "./hosts/ai-sdk.js";
import { quietly } from "./quiet.js";
import type { Scene } from "./scene.js";
import { FIXABLE, native, READ } from "./table/parts.js";

let other: { repairToolCall: typeof repairToolCall };

beforeAll(quietly);
beforeAll(async () => {
  vi.resetModules();
  other = await import("../../src/index.js");
  vi.resetModules();
  expect(other.repairToolCall).not.toBe(repairToolCall);
});

describe.each([false, true])("the other build's hook, streaming: %s", (stream) => {
  async function ran(scene: Scene, middleware: object = toolRepair(scene.options)) {
    return (await step(scene, stream, { isChecked: true, middleware, hook: other.repairToolCall })).calls;
  }

  test.each([{ observe: true }, { exemptTools: ["Write"] }, { disableRules: ["alias"] }])(
    "follows the middleware's %j",
    async (options) => {
      expect(await ran({ calls: [FIXABLE], options })).toEqual([]);
      expect(await ran({ calls: [FIXABLE] }, [])).toHaveLength(1);
    },
  );

  test("drops a null and reads a number under options that came from the middleware", async () => {
    // The middleware is shown no schema, so the repair is left to the hook.
    const hidesSchemas = {
      transformParams: async ({ params }) => ({
        ...params,
        tools: params.tools.map((tool) => ({ ...tool, inputSchema: {} })),
      }),
    };
    const stack = [hidesSchemas, toolRepair({ aliases: { file_path: ["spot"] } })];
    const calls = [native(["Read", { spot: "a.txt", limit: null }]), native(["Read", { spot: "a.txt", limit: "5.0" }])];
    expect(await ran({ calls }, stack)).toEqual([READ, ["Read", { ...READ[1], limit: 5 }]]);
  });
});
