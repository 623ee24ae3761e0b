import { pathToFileURL } from "node:url";
import { type LanguageModelMiddleware, wrapLanguageModel } from "ai";
import type * as Library from "../../src/index.js";

const OURS = {
  default: {},
  always: { promptedTools: "always" },
  recover: { leakedCalls: "recover", promptedTools: "off" },
} satisfies Record<string, Library.ToolRepairOptions>;

// A variable, so that only the parser's arm needs the package.
const PARSER_PACKAGE = "@ai-sdk-tool/parser";

export type Arm = "plain" | keyof typeof OURS | "parser";
export const ARMS = ["plain", ...Object.keys(OURS), "parser"] as Arm[];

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

/** Everything that differs between the arms. Each loads its own code, so that the others run none of it. */
export async function modelOfArm(
  arm: Arm,
  model: Model,
  { library, options }: Variant,
  onRepair: (event: Repair) => void,
): Promise<Model> {
  if (arm === "plain") return model;
  if (arm === "parser") {
    // The middleware that its README gives for JSON calls.
    const middleware: LanguageModelMiddleware = (await import(PARSER_PACKAGE)).hermesToolMiddleware;
    return wrapLanguageModel({ model, middleware });
  }
  const { toolRepair }: typeof Library = library
    ? await import(pathToFileURL(library).href)
    : await import("../../src/index.js");
  return wrapLanguageModel({ model, middleware: toolRepair({ ...OURS[arm], ...options, onRepair }) });
}
