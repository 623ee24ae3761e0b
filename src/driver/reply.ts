import type { Finish } from "./finish.js";
import type { FinishPart } from "./parts.js";
import type { Rejection } from "./rejections.js";
import type { TextEnding } from "./text-flow.js";

/** What one response brought, once it has been read to its end. */
export interface ModelReply extends Readonly<TextEnding> {
  readonly finishPart: FinishPart;
  readonly finish: Finish;
  readonly rejection: Rejection | undefined;
  /** It brings a call: a native one that the server didn't reject, or one that was recovered. */
  readonly hasCall: boolean;
  /** One of its native calls is for the client to run. */
  readonly hasClientCall: boolean;
  /** It has a native call on a step that allows none. That call is held, and `hasCall` leaves it out. */
  readonly hasUnwantedCall: boolean;
  /** The start of the text that it showed, which leaves out `withheld`. */
  readonly shown: string;
  readonly hasText: boolean;
  /** Some of its text, shown or withheld, is more than a repeat of what the first reply showed. */
  readonly hasNewText: boolean;
  /** It has too much text to take for a preamble. */
  readonly isLong: boolean;
  /** It has nothing for the user: no text, shown or withheld, and no picture or file. It may have reasoning. */
  readonly isEmpty: boolean;
  readonly isQuestion: boolean;
  /** The model refused in words, in a field for that. */
  readonly isRefusal: boolean;
}
