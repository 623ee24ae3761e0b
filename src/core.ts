export { type ModelProfile, modelProfiles } from "./base/profiles.js";
export type { ToolCall, ToolDefinition } from "./base/tool.js";
export type { RepairOptions } from "./calls/options.js";
export { createCallRepair } from "./calls/repair-call.js";
export type { CustomRule, RuleContext } from "./calls/values/custom-rule.js";
export type { Verdict } from "./calls/verdict.js";
export type { Grammar } from "./markup/grammar.js";
export {
  createScanner,
  type LeakedCall,
  type ScannerOptions,
  type ScanResult,
  type TextScanner,
} from "./text/create-scanner.js";
export { builtInGrammars } from "./text/grammars/index.js";
