import { type Fields, stringOf } from "../http/fields.js";
import type { SourceItem } from "./source.js";

/** The type of item that an event can belong to, by the second word of its own type. */
const ITEM_TYPES = new Map([
  ["output_text", "message"],
  ["refusal", "message"],
  ["reasoning", "reasoning"],
  ["reasoning_text", "reasoning"],
  ["reasoning_summary_text", "reasoning"],
  ["reasoning_summary_part", "reasoning"],
  ["function_call_arguments", "function_call"],
  ["custom_tool_call_input", "custom_tool_call"],
]);

/** Tells which item an event is about. Servers leave out ids or indexes, repeat them, and change ids half-way. */
export class ItemFinder {
  private readonly byId = new Map<unknown, SourceItem>();
  private readonly byIndex = new Map<unknown, SourceItem>();
  private readonly latest = new Map<unknown, SourceItem>();

  constructor(private readonly items: SourceItem[]) {}

  add(item: SourceItem, index: number | undefined): void {
    const { id, call_id: callId, type } = item.fields;
    this.items.push(item);
    for (const key of [callId, id]) if (key) this.byId.set(key, item);
    if (index !== undefined) this.byIndex.set(index, item);
    this.latest.set(type, item);
  }

  /** `whole` is the item itself, for an event that holds it. */
  find(event: Fields, whole: Fields | undefined): SourceItem | undefined {
    const id = whole ? whole.id || whole.call_id : event.item_id;
    const indexed = this.byIndex.get(event.output_index);
    if (whole) return this.findWhole(whole, [indexed, this.byId.get(whole.call_id), this.byId.get(id)]);
    if (id && indexed?.fields.id === id) return indexed;
    const type = ITEM_TYPES.get(stringOf(event.type).split(".")[1] ?? "");
    const named = this.byId.get(id);
    if (type === undefined) return named ?? indexed;
    if (named?.fields.type === type) return named;
    const guessed = indexed?.fields.type === type ? indexed : this.latest.get(type);
    return guessed?.isDone ? undefined : guessed;
  }

  /** For each item of the final response, the one that streamed, if any did. */
  match(output: readonly Fields[]): (SourceItem | undefined)[] {
    const left = new Set(this.items);
    const take = (item: SourceItem | undefined): SourceItem | undefined =>
      item && left.delete(item) ? item : undefined;
    const matches = output.map((fields, at) => {
      const candidates = [this.items[at], this.byId.get(fields.call_id), this.byId.get(fields.id)];
      return take(candidates.find((item) => item && left.has(item) && isSameItem(item.fields, fields)));
    });
    // An item under a new id must not pass for a second one, or a call would run twice.
    const unmatched = new Map<unknown, SourceItem[]>();
    for (const item of [...left].reverse()) {
      const ofType = unmatched.get(item.fields.type) ?? [];
      ofType.push(item);
      unmatched.set(item.fields.type, ofType);
    }
    return output.map(({ type }, at) => matches[at] ?? unmatched.get(type)?.pop());
  }

  private findWhole(whole: Fields, candidates: readonly (SourceItem | undefined)[]): SourceItem | undefined {
    const same = candidates.find((item) => item && isSameItem(item.fields, whole));
    const isOpen = (item: SourceItem | undefined): boolean => item?.fields.type === whole.type && !item?.isDone;
    return same ?? [...candidates, this.latest.get(whole.type)].find(isOpen);
  }
}

function isSameItem(item: Fields, other: Fields): boolean {
  if (item.type !== other.type) return false;
  const key = item.call_id && other.call_id ? "call_id" : "id";
  return Boolean(item[key]) && item[key] === other[key] && (!item.id || !other.id || item.id === other.id);
}
