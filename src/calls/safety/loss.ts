import type { ToolDefinition, ToolEffect } from "../../base/tool.js";
import { isEmpty, type Json } from "../../json/value.js";
import { choicesInsteadOf, inBrief } from "../../schema/expectation.js";
import { MAX_PROBLEMS, type Problem } from "../../schema/problems.js";
import { NULL, type Shape, shapeOf, typeOf } from "../../schema/shape.js";
import { sanitize } from "../messages/wording.js";
import type { RepairSettings } from "../options.js";
import type { Account, Dropped, Repair } from "../values/rule.js";
import { type Failure, faultIn, invalid } from "../verdict.js";
import { effectOf, nameOf, type ToolName } from "./effects.js";
import { balances, countLeaves } from "./ledger.js";
import { changesSomething, isRemark, isSelector, isSubject } from "./selectors.js";

export interface RepairedCall {
  readonly tool: ToolDefinition;
  /** The arguments as they were read from the text. */
  readonly sent: Json;
  readonly ran: Json;
  /** In the order in which they were made. */
  readonly repairs: readonly Repair[];
}

const SAYS_DEFAULT_IS_TRUE =
  /\bdefaults?\b\W{0,4}(?:(?:to|is)\W{1,3})?true\b|\b(?:true|on|enabled)\W{1,3}(?:by )?default\b/i;

/** Why a repaired call may not run although it is valid: it lost more than its fixes say, or than its tool allows. */
export function checkLoss(call: RepairedCall, { toolEffects }: RepairSettings): Failure | undefined {
  const { tool, repairs } = call;
  if (!repairs.every(isWithinClass) || !isAccountedFor(call)) return faultIn(tool.name, "ambiguous");
  const lossy = repairs.filter((repair) => repair.class === "drops" || repair.class === "infers");
  if (lossy.length === 0) return undefined;
  const effect = effectOf(tool, toolEffects);
  if (effect === "read") return undefined;

  const inferred = lossy.find((repair) => repair.class === "infers");
  if (inferred) return { ...inferenceFailure(tool.name, inferred), effect };
  const drops: Dropped[] = [];
  for (const { account } of lossy) for (const drop of account?.drops ?? []) drops.push(drop);
  const stopped = stoppedDrops(drops, call, effect);
  return stopped.length > 0 ? { ...dropFailure(tool.name, stopped), effect } : undefined;
}

function isWithinClass({ class: ruleClass, account }: Repair): boolean {
  if (!account || ruleClass === "infers" || ruleClass === "exempt") return true;
  const { converts, drops = [] } = account;
  if (drops.length > 0 && (ruleClass === "keeps" || !drops.every(({ value }) => isEmpty(value)))) return false;
  // Several values may be joined into one text. Any other conversion that leaves fewer has lost one.
  if (!converts || typeof converts.to[0] === "string") return true;
  const sent = countLeaves(converts.from);
  return converts.to.length >= sent || countLeaves(converts.to) >= sent;
}

function isAccountedFor({ sent, ran, repairs }: RepairedCall): boolean {
  if (sent === ran) return true;
  const accounts: Account[] = [];
  for (const { account } of repairs) if (account) accounts.push(account);
  return balances(sent, ran, accounts);
}

function stoppedDrops(drops: readonly Dropped[], { tool, ran }: RepairedCall, effect: ToolEffect): readonly Dropped[] {
  const name = nameOf(tool);
  // The placeholder may have meant "clear this", and without it the call would change nothing.
  if (name.updates && !changesSomething(ran, shapeOf(tool.inputSchema), name)) return drops;
  return drops.filter((drop) => !mayDrop(drop, name, effect));
}

function mayDrop({ place, value }: Dropped, name: ToolName, effect: ToolEffect): boolean {
  if (isSelector(place, name)) return false;
  if (name.updates && place && isSubject(String(place.key), name)) return false;
  if (effect === "write") return true;
  if (value !== null || !place) return false;
  const key = String(place.key);
  return isRemark(key) || isOffByDefault(place.within.field(key));
}

/** A boolean that is false, or has no stated value, when it is left out. */
function isOffByDefault(field: Shape): boolean {
  const options = field.alternatives();
  const types = options.reduce((all, option) => all | option.types, 0);
  if ((types & ~NULL) !== typeOf(true)) return false;
  return options.every((option) => option.defaultValue !== true && !SAYS_DEFAULT_IS_TRUE.test(option.description));
}

function inferenceFailure(tool: string, { account, advice }: Repair): Failure {
  return account?.drops?.length ? dropFailure(tool, account.drops) : secondReading(tool, advice);
}

export function secondReading(tool: string, advice: string): Failure {
  const error = `The arguments for ${tool} have more than one reading, so nothing ran. ${advice}`;
  return { tool, issues: [{ code: "ambiguous" }], error: sanitize(error) };
}

function dropFailure(tool: string, drops: readonly Dropped[]): Failure {
  const problems = drops.slice(0, MAX_PROBLEMS).map(({ place, value }): Problem => {
    if (!place) return { kind: "wrong", place, expected: "object", choices: ["object"], value };
    const key = String(place.key);
    if (!place.within.declared.has(key)) return { kind: "unknown-key", place, expected: "no such key", value };
    const choices = choicesInsteadOf(value, place.within.field(key));
    const message = "Leave it out only if the call should run without it.";
    return { kind: "wrong", place, expected: inBrief(choices), choices, value, message };
  });
  return { ...invalid(tool, problems), note: undefined };
}
