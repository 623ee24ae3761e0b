import type { CallEnd, Part } from "../../driver/parts.js";
import { JsonTracker } from "../../json/tracker.js";
import { newCallId } from "../../request/ids.js";
import { type Fields, fieldsOf, stringOf } from "../http/fields.js";
import { isFunctionCall, readCall } from "./calls.js";

/** One call of a stream, as its pieces have described it so far. It is the `block` of the call's parts. */
export class StreamedCall {
  toolName = "";
  hasInput = false;
  /** Its id, type and any field of the provider's. */
  fields: Fields = {};
  readonly isForeign: boolean;
  /** For a call that is not ours to check, the piece that each of its parts came from. */
  readonly pieces = new WeakMap<Part, Fields>();
  private readonly json = new JsonTracker({ ignoresLists: true });

  constructor(readonly first: Fields) {
    this.isForeign = !isFunctionCall(first);
  }

  /** Its arguments are one object, and that has closed. */
  get isWhole(): boolean {
    return this.json.endsObject;
  }

  add(piece: Fields, toolName: string, input: string): void {
    // Most servers send the name once. Some repeat it in every piece, and a few send it in parts.
    if (toolName !== this.toolName) this.toolName += toolName;
    this.hasInput ||= input !== "";
    this.json.push(input);
    const { name: _name, arguments: _input, ...others } = fieldsOf(piece.function);
    const fresh = Object.entries(piece).filter(
      ([key, value]) => key !== "index" && !this.fields[key] && (value || value === 0),
    );
    if (fresh.length === 0 && Object.keys(others).length === 0) return;
    this.fields = {
      ...this.fields,
      ...Object.fromEntries(fresh),
      function: { ...fieldsOf(this.fields.function), ...others },
    };
  }

  /** Some servers give every call the same index, or none, some leave ids empty, and some give every piece a new id. */
  isContinuedBy(piece: Fields, toolName: string, input: string): boolean {
    const hasSameId = Boolean(piece.id) && piece.id === this.first.id;
    const hasNewId = Boolean(piece.id && this.first.id) && !hasSameId;
    if (!isFunctionCall(piece)) return !hasNewId;
    if (toolName === "") return true;
    if (toolName !== this.toolName) return !hasNewId && !this.hasInput;
    const opens = input.trimStart().startsWith("{");
    if (hasNewId)
      return !(
        this.isWhole ||
        (this.hasInput && (input === "" || (opens && !this.json.isInString))) ||
        (opens && !this.hasInput)
      );
    // With no id to go by, only the name again and another object show a second call.
    return hasSameId || !(this.isWhole && opens);
  }
}

/** Tells apart the calls in one choice's pieces. This format marks no end of a call, so that is inferred. */
export class StreamedCalls {
  private readonly open = new Set<StreamedCall>();
  private readonly byIndex = new Map<unknown, StreamedCall>();
  private readonly byId = new Map<unknown, StreamedCall>();
  private last: StreamedCall | undefined;

  constructor(private readonly choice: number | undefined) {}

  /** Adds the parts that one entry of a delta's `tool_calls` stands for. */
  decode(piece: Fields, frame: unknown, parts: Part[]): void {
    const { choice } = this;
    const { toolName, input: text } = readCall(piece);
    const known =
      typeof piece.index === "number" ? this.byIndex.get(piece.index) : (this.byId.get(piece.id) ?? this.last);
    const block = known?.isContinuedBy(piece, toolName, text) ? known : new StreamedCall(piece);
    block.add(piece, toolName, text);
    const own: Part[] = [];
    if (block !== known) {
      if (this.last?.isWhole || this.last?.isForeign) parts.push(...this.end([this.last]));
      this.register(block);
      const { isForeign, isWhole } = block;
      own.push({
        type: "call-start",
        block,
        id: stringOf(block.fields.id),
        toolName,
        isForeign,
        isWhole,
        frame,
        choice,
      });
    }
    if (block === known || text !== "") own.push({ type: "call-delta", block, text, frame, choice });
    if (block.isForeign) block.pieces.set(own[0] as Part, piece);
    parts.push(...own);
  }

  end(calls: Iterable<StreamedCall> = this.open): CallEnd[] {
    return [...calls]
      .filter((block) => this.open.delete(block))
      .map((block) => {
        const { toolName, isForeign, fields } = block;
        return { type: "call", block, id: stringOf(fields.id), toolName, isForeign, choice: this.choice };
      });
  }

  private register(call: StreamedCall): void {
    const { index, id } = call.first;
    // Clients tell calls apart by id too.
    if (!id && (id === "" || this.last)) call.fields = { ...call.fields, id: newCallId() };
    if (id) this.byId.set(id, call);
    this.byIndex.set(index, call);
    this.open.add(call);
    this.last = call;
  }
}
