// Why a past call didn't run, worked out from nothing but the request that holds it.
import { MAX_ERROR_LENGTH, sanitize } from "../../calls/messages/wording.js";
import type { RepairSettings } from "../../calls/options.js";
import { examine } from "../../calls/repair-call.js";
import type { RepairRecord } from "../../events/record.js";
import { inputText, type PastResult, type Step } from "../../request/history/past.js";
import { hasFailed, toolsThatRan } from "../../request/history/results.js";
import { errorInStandIn, markIn } from "../../request/refusal.js";
import type { TurnRequest } from "../../request/request.js";

const STOPPED = "This call was stopped, since it did not fit its tool. Send it again, exactly as the schema asks.";
/** The AI SDK keeps `{}` for arguments that aren't JSON, and quotes them in its error. */
const QUOTED_BY_SDK = /^.{0,200}?JSON parsing failed: Text: (.*)\.\nError message: /s;

export class DeclinedCalls {
  private readonly offered: ReadonlySet<string>;
  private ran: ReadonlySet<string> | undefined;

  constructor(
    private readonly request: TurnRequest,
    private readonly settings: RepairSettings,
  ) {
    this.offered = new Set(request.tools.map(({ name }) => name));
  }

  /**
   * The record of a call that was declined or refused. Judging every past call on every request would be slow, so a
   * call to an offered tool is judged only if its result is an error, or `isSuspect` is set.
   */
  recordOf({ call, result }: Step, isSuspect: boolean): RepairRecord | undefined {
    if (!result) return undefined;
    const { toolName } = call;
    const kept = inputText(call);
    const isOffered = this.offered.has(toolName);
    const refusal = errorInStandIn(kept) ?? (!isOffered && markIn(toolName) ? STOPPED : undefined);
    if (refusal) return { version: 1, outcome: "refused", rules: [], error: sanitize(refusal, MAX_ERROR_LENGTH) };
    const mayBeDeclined = isOffered ? isSuspect || hasFailed(result) : !this.wasSwitchedOff(toolName);
    const input = mayBeDeclined ? inputAsSent(kept, result) : undefined;
    return input === undefined ? undefined : this.judged(toolName, input);
  }

  private wasSwitchedOff(toolName: string): boolean {
    this.ran ??= toolsThatRan(this.request.steps?.() ?? []);
    return this.offered.size === 0 || this.ran.has(toolName);
  }

  private judged(toolName: string, input: string): RepairRecord | undefined {
    const { tools, modelId } = this.request;
    try {
      const { error, calls } = examine({
        call: { toolName, input },
        request: { tools, modelId },
        settings: this.settings,
      }).verdict;
      return error ? { version: 1, outcome: "declined", rules: [], error, note: calls[0]?.note } : undefined;
    } catch {
      // A user's rule threw. That was reported when the call came, and must not stop the repair of later ones.
      return undefined;
    }
  }
}

/** Nothing, if the client seems to have put `{}` in place of arguments that it couldn't read. */
function inputAsSent(kept: string, { text }: PastResult): string | undefined {
  return kept === "{}" && /\bJSON\b/.test(text) ? QUOTED_BY_SDK.exec(text)?.[1] : kept;
}
