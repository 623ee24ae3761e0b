export { type ModelProfile, modelProfiles } from "./base/profiles.js";
export { repairNotes } from "./hosts/ai-sdk/history-edits.js";
export {
  createRepairToolCall,
  type RepairToolCall,
  type RepairToolCallOptions,
  repairToolCall,
} from "./hosts/ai-sdk/hook.js";
export { type ToolRepairMiddleware, toolRepair } from "./hosts/ai-sdk/middleware.js";
export { type RepairInfo, readRepair } from "./hosts/ai-sdk/read-repair.js";
export type { Grammar } from "./leaks/grammar.js";
export { builtInGrammars } from "./leaks/grammars/index.js";
export type { RepairEvent } from "./pipeline/events.js";
export type { ToolRepairOptions } from "./pipeline/options.js";
export type { CustomRule, RuleContext } from "./repair/custom-rule.js";
