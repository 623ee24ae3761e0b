// A response in no host's shapes. A codec decodes its host's frames into these, and encodes those that come back.

import type { ToolCall } from "../base/tool.js";
import type { Verdict } from "../calls/verdict.js";
import type { RepairEvent } from "../events/event.js";
import type { RepairRecord } from "../events/record.js";

interface FromHost {
  /** The host's own frame that the part came in, such as one event of a stream. The driver never looks inside. */
  readonly frame?: unknown;
  /** The driver changed this part or made it. Any other can go out as its frame. */
  readonly isChanged?: true;
  /** The id of the response. One part is enough to give it. */
  readonly responseId?: string | undefined;
  /** What the response says of the program that sent it, such as `fp_ollama`. One part is enough to give it. */
  readonly serverName?: string | undefined;
  /** Which of several alternative answers it belongs to. Absent for the first. */
  readonly choice?: number | undefined;
}

interface InBlock extends FromHost {
  /** Any value that the parts of one text or one call share. The driver gives a `NewBlock` to those that it adds. */
  readonly block: unknown;
}

/** The block of a text or a call that the server didn't send as one. */
export class NewBlock {}

/** A host whose text has no blocks sends only `text`. A block may be opened again for text that was held past its end. */
export interface TextEdge extends InBlock {
  readonly type: "text-start" | "text-end";
  /** It carries something that the provider expects back, so the block goes out even if it has no text left. */
  readonly isSigned?: boolean;
}

export interface Text extends InBlock {
  readonly type: "text";
  readonly text: string;
  readonly isSigned?: boolean;
}

/** It is read but never changed, since providers sign it. */
export interface Reasoning extends FromHost {
  readonly type: "reasoning";
  readonly text: string;
}

export interface CallStart extends InBlock {
  readonly type: "call-start";
  readonly id: string;
  readonly toolName: string;
  /** It is not ours to check, as when the provider runs it. */
  readonly isForeign?: boolean;
  /** Its frame holds all of its arguments too, so there is no start to show. */
  readonly isWhole?: boolean;
  readonly signature?: string | undefined;
}

export interface CallDelta extends InBlock {
  readonly type: "call-delta";
  readonly text: string;
}

/** A whole call. It needs no start before it. */
export interface CallEnd extends InBlock {
  readonly type: "call";
  readonly id: string;
  readonly toolName: string;
  /** A codec may leave it out when the deltas hold it. The driver fills it in. */
  readonly input?: string | undefined;
  readonly isForeign?: boolean;
  /** It is a custom tool's call, so it is checked only if its name means a tool that takes text. */
  readonly isText?: boolean;
  /** Set by the driver, for a call that wasn't clean. */
  readonly record?: RepairRecord | undefined;
  /** Set by the driver: where each rule in `record` acted. */
  readonly repairs?: Verdict["repairs"] | undefined;
  /** Set by the driver: the name that a refused call came with, when that was replaced to stop it. */
  readonly sentName?: string | undefined;
  /** Set by the driver: the thought signature that a call of ours needs. */
  readonly signature?: string | undefined;
}

export interface Failure {
  /** What the server said: an error object, a parsed body or a message. */
  readonly error: unknown;
  /** More that the server said, which the error has lost on its way. */
  readonly detail?: unknown;
  /** What the host needs to pass it on as it came, such as the HTTP response. */
  readonly source?: unknown;
}

/** An error in the middle of a stream that goes on to its finish. */
export interface FailurePart extends FromHost {
  readonly type: "failure";
  readonly failure: Failure;
}

/** The last part of a response. An error response is this part alone. */
export interface FinishPart extends FromHost {
  readonly type: "finish";
  /** As the server gave it. It is empty when the response broke off. */
  readonly reason: string;
  /** The response is whole, but its server states no reason. Native calls are repaired then, and no text runs. */
  readonly isUnstated?: boolean;
  /** The host's own name for it, where that differs. */
  readonly hostReason?: string | undefined;
  /** More that the server said about the reason. */
  readonly detail?: unknown;
  readonly failure?: Failure | undefined;
  /** The stream broke by throwing this, and the relay throws it again if this finish stands. */
  readonly thrown?: { readonly error: unknown } | undefined;
  /** In the host's own shape. The driver adds the numbers in it over all requests. */
  readonly usage?: unknown;
  readonly inputTokens?: number | undefined;
  readonly outputTokens?: number | undefined;
  /** The response has other choices, so this one can't be asked for again. */
  readonly hasSiblings?: boolean;
  /** Set by the driver, to replace the reason. */
  readonly becomes?: "stop" | "tool-calls" | undefined;
  /** Set by the driver: end with an error for a phantom call. */
  readonly phantom?: "retryable" | "final" | undefined;
  /** Set by the driver. */
  readonly warnings?: readonly string[];
  /** Set by the driver: every event of this turn but the clean ones. */
  readonly events?: readonly RepairEvent[];
}

/** `refusal` is the model's own, in words. `other` is any frame that the driver only has to keep in order. */
export interface Passing extends FromHost {
  readonly type: "refusal" | "other";
  /** It is something for the user, such as a picture, so its reply is not empty. */
  readonly isContent?: boolean;
  /** Set by the driver: a piece of a thought that it took out of the text. A codec sends it as reasoning if it can. */
  readonly thought?: string;
}

export type Part = TextEdge | Text | Reasoning | CallStart | CallDelta | CallEnd | FailurePart | FinishPart | Passing;

export type Emit = (part: Part) => void;

/** A call as it leaves a stage. */
export interface Outgoing extends ToolCall {
  /** Absent for a call that goes on untouched and unremarked. */
  readonly record?: RepairRecord | undefined;
  /** Where each rule in `record` acted. */
  readonly repairs?: Verdict["repairs"] | undefined;
  /** It was recovered, or split from another, and has this id of its own. */
  readonly newId?: string | undefined;
}

/** What a codec declares about its host. */
export interface HostNeeds {
  /**
   * - `whole`: nothing goes out before the end, and every part keeps its place.
   * - `calls`: a call's end decides what runs, so its start and deltas flow and only the end is held.
   * - `arguments`: clients join the deltas and can't take one back, so those are held, and later calls wait.
   * - `blocks`: as `arguments`, and one block must end before the next starts, so everything else waits too.
   */
  readonly holds: "whole" | "calls" | "arguments" | "blocks";
  /**
   * How a call is stopped.
   * - `bad-json`: by arguments that don't parse. A codec with a way of its own reads `record.outcome` instead.
   * - `bad-json-or-name`: the same, and by a name that no tool has if the tool would take `{}`, as which some clients read bad JSON.
   * - `name`: by that name and `{}`, since arguments must be an object.
   */
  readonly refuses: "bad-json" | "bad-json-or-name" | "name";
  /** Who sends a second request: we do, and its response follows what has gone out, or the host does, and drops the first. */
  readonly resender: "relay" | "host";
  /** The request can't take a reminder, or isn't safe to repeat. It is sent again only after a phantom call. */
  readonly isRequestFixed?: boolean;
  /** A later reply counts only if it brings a call, since nothing else could link the client to it. */
  readonly countsOnlyCalls?: boolean;
  /**
   * What a turn of several requests reports. By default every number is added up. With `last`, input tokens are the
   * last request's, since the clients take them for the size of their context, and only output and cost are added up.
   */
  readonly inputTokens?: "last";
  /** The host's names for the finish reasons after which all of its clients run calls and go on. `stop` is not one. */
  readonly runsCallsAfter: readonly string[];
  /** The host itself reads blank arguments as `{}`, so they are no fault. */
  readonly acceptsBlankInput?: boolean;
  /** Its clients reject `5000.0` even where the schema says `number`. */
  readonly wholeNumbers?: boolean;
}
