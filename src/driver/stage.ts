// What the driver asks of the stages that it is handed.
import type { ToolCall, ToolDefinition } from "../base/tool.js";
import type { Asking } from "../calls/validator/question.js";
import type { Verdict } from "../calls/verdict.js";
import type { AskCause } from "../events/event.js";
import type { Settings } from "../options.js";
import type { Attempts } from "../request/attempts.js";
import type { TurnRequest } from "../request/request.js";
import type { Finish } from "./finish.js";
import type { HostNeeds, Outgoing } from "./parts.js";
import type { Rejection } from "./rejections.js";
import type { TurnReporter } from "./turn-reporter.js";

export interface TurnContext {
  readonly settings: Settings;
  readonly request: TurnRequest;
  readonly host: HostNeeds;
  readonly reporter: TurnReporter;
  /** Present on a host whose requests we plan. */
  readonly attempts?: Attempts | undefined;
}

/** Each is made anew for every response. Text passes through the text stages in order. */
export interface Stages {
  readonly calls: (context: TurnContext) => CallStage;
  readonly text: readonly ((
    context: TurnContext,
    calls: CallStage,
    response: ResponseContext,
  ) => TextStage | undefined)[];
}

export interface ResponseContext {
  /** Sends text on as reasoning. */
  readonly think: (thought: string) => void;
  /** What the first reply lost, when this response answers a second request. */
  readonly earlierLost?: LostCall | undefined;
}

export interface NativeCall extends ToolCall {
  readonly id: string;
  readonly isText?: boolean | undefined;
}

/** A native call that has been judged, and not yet reported. */
export interface Judged {
  readonly call: NativeCall;
  /** Absent when judging it threw. */
  readonly verdict: Verdict | undefined;
  readonly isSilent: boolean;
}

export interface Circumstances {
  /** The response ended early. */
  readonly isCut: boolean;
  /** The name under which the client already knows the call, when it can't be told another. */
  readonly announced?: string | undefined;
}

/** What a response had brought when the server rejected it. */
export interface LeadUp {
  readonly text: string;
  /** The calls that had begun. None of them runs. */
  readonly calls: readonly ToolCall[];
}

export interface CallStage {
  /** Every native call as it goes on, for telling text copies of them. */
  readonly native: readonly ToolCall[];
  /** The offered tools, and with no schema those that have been switched off. */
  readonly known: readonly ToolDefinition[];
  /** The offered tool that a name means, or the name itself if none. There is nothing for a wrapper round several calls. */
  nameFor(sent: string): string | undefined;
  /** Whether a tool would run with `{}`. It is nothing for a name that no tool has. */
  takesNoArguments(toolName: string): boolean | undefined;
  check(call: NativeCall): Judged;
  /** A clean call goes on as it is. */
  pass(judged: Judged): void;
  /** What becomes of a call that waited for the end of the response. */
  settle(judged: Judged, circumstances: Circumstances): Asking<Outgoing[]>;
  /** The verdict on a call that was read from text. Nothing comes back when judging it threw. */
  judge(call: ToolCall): Asking<Verdict | undefined>;
  /** An id in the model's own style, for a call that we add. */
  newId(toolName: string): string;
}

/** How a response ended, as a text stage needs to know it. */
export interface Outcome {
  readonly finish: Finish;
  /** The server refused what the model wrote, and a stage may still make use of it. */
  readonly rejection: Rejection | undefined;
  readonly leadUp?: LeadUp;
  readonly hasCall: boolean;
  /** The model refused in words, in a field for that. */
  readonly isRefusal: boolean;
}

/** A call or a JSON answer that the model tried to give, and that came to nothing. The driver decides whether to ask again. */
export interface LostCall {
  readonly cause: AskCause;
  readonly reminder: string;
  /** What was wrong, in sentences that quote no values, such as `"path" is missing.` It is added to the reminder. */
  readonly fault?: string | undefined;
  /** The reply may have been a whole answer, as when a printed call has words on both sides. Only a call can replace it. */
  readonly mayBeWholeAnswer?: boolean;
  /** The reply printed a call, whole or damaged, to an offered tool that isn't exempt. */
  readonly isPrintedCall?: boolean;
  /** A whole JSON answer that has already gone out in a stream, and the text after it that was withheld. */
  readonly shownAnswer?: { readonly json: string; readonly signOff: string } | undefined;
}

export interface StageResult {
  /** The last of the visible text. */
  readonly text: string;
  /** All the text that was held, as it was written. It follows `text`, unless a later reply counts and takes its place. */
  readonly withheld?: string | undefined;
  readonly calls?: readonly Outgoing[];
  /** `text` ends an answer that the stage repaired or rescued, so the response counts as a normal stop. */
  readonly isAnswer?: boolean;
  /** A JSON answer was asked for, and the text is no sound one. */
  readonly isFaultyAnswer?: boolean;
  readonly warnings?: readonly string[];
  readonly lost?: LostCall | undefined;
  /** The text held a call that must not run, so the model must not be urged to make one. */
  readonly isRuledOut?: boolean;
}

export interface TextStage {
  /** Whether `push` can return anything but its argument. */
  readonly changesText: boolean;
  /** Whether `end` may still add to the text that has gone out. */
  readonly mayAdd?: boolean;
  /** Takes the next piece of the answer, and returns what can be shown now. */
  push(text: string): string;
  /** A block of text has ended. Returns what can be shown of the rest. */
  flush(): string;
  /** The response has failed. Returns all that is held, unchanged. */
  abort(): string;
  reasoning(text: string): void;
  /** A native call is starting. */
  callStarts?(): void;
  /** A call or another block of text is starting. Returns what must be shown before it. */
  moveOn?(): string;
  end(outcome: Outcome): Asking<StageResult>;
}
