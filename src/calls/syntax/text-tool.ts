// A tool that takes one text and no JSON, such as a custom tool of the Responses API.
import { offeredName } from "../../base/tool.js";
import { isObject, write } from "../../json/value.js";
import { callRepair } from "../call-rules.js";
import type { Draft } from "../draft.js";
import { quote, sanitize } from "../messages/wording.js";
import type { RepairSettings } from "../options.js";
import { checkLoss } from "../safety/loss.js";
import type { Decline, FixedCall } from "../verdict.js";

/** One string under one key can only be the text. No rule looks inside it, since its format is the tool's own. */
export function fixTextCall(draft: Draft, textKey: string, settings: RepairSettings): FixedCall[] | Decline {
  const { call, tool } = draft;
  const [value, ...others] = draft.values;
  const entries = isObject(value) && others.length === 0 && !draft.isLoose ? Object.entries(value) : [];
  const [key = "", text] = entries[0] ?? [];
  const isInPlace = key === textKey;
  if (entries.length !== 1 || typeof text !== "string" || (!isInPlace && settings.disabled.has("custom-tool"))) {
    const error = sanitize(
      `${offeredName(tool)} takes one text and nothing else, so nothing ran. Call it as it was offered.`,
    );
    return { tool: tool.name, issues: [{ code: "ambiguous" }], error, note: error };
  }
  const moved = callRepair("custom-tool", { sent: `the tool's text under the key ${quote(key)}, ran with that text` });
  const repairs = isInPlace ? draft.repairs : [...draft.repairs, moved];
  const ran = { [textKey]: text };
  const input = repairs.length === 0 ? call.input : write(ran);
  return (
    checkLoss({ tool, sent: ran, ran, repairs }, settings) ?? [{ toolName: tool.name, input, repairs, problems: [] }]
  );
}
