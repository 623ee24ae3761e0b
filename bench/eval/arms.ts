import { pathToFileURL } from "node:url";
import { type generateText, type LanguageModelMiddleware, wrapLanguageModel } from "ai";
import type * as Library from "../../src/index.js";

const OURS = {
  "recover-ask": { leakedCalls: "recover", askAgain: "on-lost-call" },
  ask: { askAgain: "on-lost-call" },
  "notes-on": { leakedCalls: "recover" },
  "notes-off": { leakedCalls: "recover", notes: false },
} satisfies Record<string, Library.ToolRepairOptions>;

/** The middleware of `@ai-sdk-tool/parser` that its README gives for JSON calls, and the one in its quick start. */
const PEER = { parser: "hermesToolMiddleware", "parser-xml": "morphXmlToolMiddleware" } as const;
// A variable, so that only the peer's arms need the package.
const PEER_PACKAGE = "@ai-sdk-tool/parser";

export type Arm = "plain" | keyof typeof OURS | keyof typeof PEER;
export const ARMS = ["plain", ...Object.keys(OURS), ...Object.keys(PEER)] as Arm[];

/** The part of the library's event that the evaluation reads. */
export interface Repair {
  outcome: string;
  rules: readonly string[];
  grammar?: string;
  result?: string;
}

/** How the library's arms are varied while tuning, or to compare two versions. */
export interface Variant {
  /** The main entry of another build. */
  library?: string;
  options?: Library.ToolRepairOptions;
}

type Model = Parameters<typeof wrapLanguageModel>[0]["model"];
type ArmSettings = Pick<Parameters<typeof generateText>[0], "model" | "experimental_repairToolCall">;

const isPeer = (arm: Arm): arm is keyof typeof PEER => arm in PEER;

/** Everything that differs between the arms. Each loads its own code, so that the others run none of it. */
export async function armSettings(
  arm: Arm,
  model: Model,
  { library, options }: Variant,
  onRepair: (event: Repair) => void,
): Promise<ArmSettings> {
  if (arm === "plain") return { model };
  if (isPeer(arm)) {
    const middleware: LanguageModelMiddleware = (await import(PEER_PACKAGE))[PEER[arm]];
    return { model: wrapLanguageModel({ model, middleware }) };
  }
  const { repairToolCall, toolRepair }: typeof Library = library
    ? await import(pathToFileURL(library).href)
    : await import("../../src/index.js");
  const middleware = toolRepair({ ...OURS[arm], ...options, onRepair });
  return { model: wrapLanguageModel({ model, middleware }), experimental_repairToolCall: repairToolCall };
}
