import { isRecord, parseStrict } from "../json/value.js";
import type { CallDelta, CallEnd, CallStart, Part } from "./parts.js";
import type { Judged } from "./stage.js";
import { TextBuffer } from "./text-buffer.js";

/** A frame is some fifty times the size of its piece. Past this many, a call goes on as one piece instead. */
const MAX_HELD_PARTS = 400;
const NO_ARGUMENTS = /^\s*(?:\{\s*\}\s*)?$/;

/** One native call, from its start until it has gone out. */
export class CallSlot {
  readonly streamed = new TextBuffer();
  /** The deltas as they came, to send again if the call is clean. */
  held: CallDelta[] | undefined = [];
  /** Other parts that wait behind it. */
  readonly followers: Part[] = [];
  /** The name under which its start has gone out. */
  announced: string | undefined;
  /** Its deltas go out as they come. */
  isFlowing = false;
  end: CallEnd | undefined;
  /** Absent until it has ended, and for a call that is not ours to check. */
  judged: Judged | undefined;

  constructor(readonly start: CallStart | undefined) {}

  get isForeign(): boolean {
    return (this.end ?? this.start)?.isForeign === true;
  }

  hold(delta: CallDelta): void {
    if (this.held?.length === MAX_HELD_PARTS && !this.isForeign) this.held = undefined;
    this.held?.push(delta);
  }

  /** The arguments as the model wrote them. Some provider packages put `{}` in place of text that they can't parse. */
  inputOf({ input }: CallEnd): string {
    if (input === undefined) return this.streamed.toString();
    if (this.streamed.length === 0 || !NO_ARGUMENTS.test(input)) return input;
    const streamed = this.streamed.toString();
    return streamed.trim() === "" || isRecord(parseStrict(streamed)) ? input : streamed;
  }
}
