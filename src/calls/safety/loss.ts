import type { ToolDefinition, ToolEffect } from "../../base/tool.js";
import { isEmpty, type Json } from "../../json/value.js";
import { choicesInsteadOf, inBrief } from "../../schema/expectation.js";
import { isOptional } from "../../schema/place.js";
import { MAX_PROBLEMS, type Problem } from "../../schema/problems.js";
import { NULL, type Shape, shapeOf, typeOf } from "../../schema/shape.js";
import type { RepairSettings } from "../options.js";
import type { Account, Dropped, Repair } from "../values/rule.js";
import { type Decline, faultIn, invalid, secondReading } from "../verdict.js";
import { areOptions } from "./bare-words.js";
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
  /** The strings that had no quotes. */
  readonly bareWords?: readonly string[] | undefined;
  /** The model left some optional field out, so a placeholder in another is no habit. */
  readonly omitsField?: boolean;
}

const SAYS_DEFAULT_IS_TRUE =
  /\bdefaults?\b\W{0,4}(?:(?:to|is)\W{1,3})?true\b|\b(?:true|on|enabled)\W{1,3}(?:by )?default\b/i;

/** Why a repaired call may not run although it is valid: it lost more than its fixes say, or than its tool allows. */
export function checkLoss(call: RepairedCall, { toolEffects }: RepairSettings): Decline | undefined {
  const { tool, ran, repairs, bareWords = [] } = call;
  if (!repairs.every(isWithinClass) || !isAccountedFor(call)) return faultIn(tool, "ambiguous");
  const effect = effectOf(tool, toolEffects);
  if (effect === "read") return undefined;

  // In an answer, `"allergies": "unknown"` is words about the list, and no item of it.
  const inferred = repairs.find((repair) => repair.class === "infers" || (tool.isAnswer && repair.account?.makesList));
  if (inferred) return { ...inferenceDecline(tool, inferred), effect };
  if (bareWords.length > 0 && !areOptions(bareWords, ran, shapeOf(tool.inputSchema))) {
    return { ...secondReading(tool, "Put double quotes round every string."), effect };
  }
  const drops: Dropped[] = [];
  for (const repair of repairs)
    if (repair.class === "drops") for (const drop of repair.account?.drops ?? []) drops.push(drop);
  const stopped = drops.length > 0 ? stoppedDrops(drops, call, effect) : drops;
  return stopped.length > 0 ? { ...dropDecline(tool, stopped), effect } : undefined;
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

function stoppedDrops(drops: readonly Dropped[], call: RepairedCall, effect: ToolEffect): readonly Dropped[] {
  const { tool, ran, omitsField } = call;
  const name = nameOf(tool);
  // On a tool that updates, a placeholder means "clear this" if the call would change nothing without it,
  // or if the model left other unused fields out.
  if (name.updates && !changesSomething(ran, shapeOf(tool.inputSchema), name)) return drops;
  const isMeant = ({ place }: Dropped): boolean => name.updates && omitsField === true && isOptional(place);
  const isAbsent = ({ value }: Dropped): boolean => tool.isAnswer === true && value === null;
  return drops.filter((drop) => !isAbsent(drop) && (isMeant(drop) || !mayDrop(drop, name, effect)));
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

function inferenceDecline(tool: ToolDefinition, { account, advice }: Repair): Decline {
  return account?.drops?.length ? dropDecline(tool, account.drops) : secondReading(tool, advice);
}

function dropDecline(tool: ToolDefinition, drops: readonly Dropped[]): Decline {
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
