import { recordIn } from "./shapes.js";

/** What was done to a tool call, for showing in a UI. */
export interface RepairInfo {
  /** `repaired` and `recovered` calls were changed. `declined` ones went on as they came, and `refused` ones were stopped. */
  readonly outcome: "repaired" | "recovered" | "declined" | "refused";
  readonly rules: readonly string[];
  /** The format that a recovered call was printed in. */
  readonly grammar?: string;
  /** What the model is told. It quotes argument values. */
  readonly note?: string;
}

/** Reads the repairs from a UI message's tool part, a step's tool call, or a stored model message's tool call. */
export function readRepair(part: object): RepairInfo | undefined {
  const holders = ["callProviderMetadata", "resultProviderMetadata", "providerMetadata", "providerOptions"];
  const record = holders.map((key) => recordIn(Reflect.get(part, key))).find(Boolean);
  if (!record || record.outcome === "limit" || record.outcome === "error") return undefined;
  const { outcome, rules, grammar, note = record.error } = record;
  return { outcome, rules, ...(grammar && { grammar }), ...(note && { note }) };
}
