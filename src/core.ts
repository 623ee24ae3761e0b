export { type ModelProfile, modelProfiles } from "./base/profiles.js";
export type { ToolCall, ToolDefinition } from "./base/tool.js";
export type { Grammar } from "./leaks/grammar.js";
export { builtInGrammars } from "./leaks/grammars/index.js";
export {
  createScanner,
  type LeakedCall,
  type ScannerOptions,
  type ScanResult,
  type TextScanner,
} from "./pipeline/create-scanner.js";
export type { CustomRule, RuleContext } from "./repair/custom-rule.js";
export type { RepairOptions } from "./repair/options.js";
export { createCallRepair } from "./repair/repair-call.js";
export type { Verdict } from "./repair/verdict.js";
