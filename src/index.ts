export { type ModelProfile, modelProfiles } from "./base/profiles.js";
export type { CustomRule, RuleContext } from "./calls/values/custom-rule.js";
export type { RepairEvent } from "./events/event.js";
export {
  createRepairToolCall,
  type RepairToolCall,
  type RepairToolCallOptions,
  repairToolCall,
} from "./hosts/ai-sdk/hook.js";
export { isLooping } from "./hosts/ai-sdk/is-looping.js";
export { type ToolRepairMiddleware, toolRepair } from "./hosts/ai-sdk/middleware.js";
export { closeOpenCalls, repairNotes } from "./hosts/ai-sdk/prepare-step.js";
export { type RepairInfo, readRepair } from "./hosts/ai-sdk/read-repair.js";
export type { Grammar } from "./markup/grammar.js";
export type { ToolRepairOptions } from "./options.js";
export { builtInGrammars } from "./text/grammars/index.js";
