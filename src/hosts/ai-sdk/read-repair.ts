import { type RepairRecord, readRecord } from "../../events/record.js";
import { isRecord } from "../../json/value.js";
import { recordIn } from "./shapes.js";

/** What was done to a tool call or a JSON answer, for showing in a UI. */
export interface RepairInfo {
  /** `repaired` and `recovered` calls were changed. `declined` ones went on as they came, and `refused` ones were stopped. */
  readonly outcome: "repaired" | "recovered" | "declined" | "refused";
  readonly rules: readonly string[];
  /** The format that a recovered call was printed in. */
  readonly grammar?: string;
  /** What the model is told. It quotes argument values. */
  readonly note?: string;
}

/**
 * Reads the repairs from a UI message's tool part, a step's tool call, or a stored model message's tool call.
 * From a step or a result, it reads those of the JSON answer.
 */
export function readRepair(part: object): RepairInfo | undefined {
  const holders = ["callProviderMetadata", "resultProviderMetadata", "providerMetadata", "providerOptions"];
  const metadata = holders.map((key) => Reflect.get(part, key));
  const record = metadata.map((one) => recordIn(one) ?? answerRecordIn(one)).find(Boolean);
  if (!record || record.outcome === "limit" || record.outcome === "error") return undefined;
  const { outcome, rules, grammar, note = record.error } = record;
  return { outcome, rules, ...(grammar && { grammar }), ...(note && { note }) };
}

function answerRecordIn(metadata: unknown): RepairRecord | undefined {
  if (!isRecord(metadata) || !isRecord(metadata.toolRepair)) return undefined;
  const { version, events } = metadata.toolRepair;
  const all = Array.isArray(events) ? events.filter(isRecord) : [];
  // An answer that was declined is not the one in the result, if a second request brought another.
  const isReplaced = all.some(({ outcome, result }) => outcome === "asked" && result !== "failed");
  const last = all.findLast(({ answer, outcome }) => answer === true && !(isReplaced && outcome === "declined"));
  return readRecord({ ...last, version });
}
