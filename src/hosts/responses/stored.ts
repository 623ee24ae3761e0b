// A server that stores responses has what its model wrote, and knows nothing of what we made of it.
import { type Fields, fieldsOf, mapList, stringOf, withField, writeFields } from "../http/fields.js";
import { asFunctionOutput } from "./plain-tools.js";
import { inputOf, isCall, isOwnId, isResult } from "./shapes.js";

/** What the client got, where that is not what the server has. */
export interface Difference {
  /** The response's id, as the client knows it. */
  readonly id: string;
  /** The id under which the server has it. Absent if the server gave only an error. */
  readonly serverId: string | undefined;
  /** The items that are not in the server's response. */
  readonly added: readonly Fields[];
  /** The items that the server has in another form, or under another id. */
  readonly changed: readonly Fields[];
}

/** What a request that goes on from one response needs. */
interface Link {
  /** The response to go on from instead. */
  readonly previous: unknown;
  /** Items to put before the request's own. */
  readonly before: readonly unknown[];
  /** Calls to put before their results. */
  readonly calls: readonly Fields[];
}

/** In characters. */
const MAX_SIZE = 8_000_000;

/**
 * Remembers how recent responses differ from the server's copies, and makes up for it in the requests that refer to
 * them. Each is found only by an id that would give the same conversation from the server itself, or by a random one of ours.
 */
export class StoredResponses {
  private readonly links = new Map<string, { readonly link: Link; readonly size: number }>();
  private size = 0;
  /** The calls that a request holds only so that their results get their notes. The server has them already. */
  private readonly shadows = new WeakSet<object>();

  /** `request` is as `complete` returned it. */
  remember(request: Fields, { id, serverId, added, changed }: Difference): void {
    if (request.store === false && !request.conversation) return;
    for (const item of [...added, ...changed]) {
      if (isOwnId(item.id)) this.keep(`item ${item.id}`, { previous: undefined, before: [item], calls: [] });
    }
    const shadows = changed.filter(isCall).map((call) => ({ ...call }));
    for (const call of shadows) this.shadows.add(call);
    const calls = [...shadows, ...added.filter(isCall)];
    if (id === serverId && calls.length === 0) return;
    const link =
      serverId === undefined
        ? { previous: request.previous_response_id, before: [...inputOf(request), ...added.filter(isMessage)], calls }
        : { previous: serverId, before: [], calls };
    this.keep(request.conversation ? conversationKey(request) : `response ${id}`, link);
  }

  /** The request with all that it refers to and the server lacks, or the request itself if that is nothing. */
  complete(given: Fields): Fields {
    const request = this.withOwnItems(given);
    const { conversation, previous_response_id: previous } = request;
    const link = this.find(conversation ? conversationKey(request) : `response ${stringOf(previous)}`);
    if (!link) return request;
    const items = inputOf(request);
    const idsOf = (test: (item: Fields) => boolean): Set<unknown> =>
      new Set(items.map(fieldsOf).flatMap((item) => (test(item) ? [item.call_id] : [])));
    const [answered, resent] = [idsOf(isResult), idsOf(isCall)];
    const calls = link.calls.filter(({ call_id: id }) => answered.has(id) && !resent.has(id));
    // A conversation keeps its id, so only a result shows that this request is the next one.
    if (conversation && calls.length === 0) return request;
    const added = [...link.before, ...calls];
    const linked = conversation ? request : withField(request, "previous_response_id", link.previous);
    return added.length > 0 ? { ...linked, input: [...added, ...items] } : linked;
  }

  /** A completed request, without the calls that the server has. `original` is that request before any edit. */
  withoutShadows(request: Fields, original: Fields): Fields {
    const shadows = inputOf(original).filter((item) => this.shadows.has(item as object));
    if (shadows.length === 0) return request;
    const ids = new Set(shadows.map((call) => fieldsOf(call).call_id));
    const input = inputOf(request).flatMap((given) => {
      const item = fieldsOf(given);
      if (!ids.has(item.call_id)) return [given];
      // To the server, a call that we made a custom one is still a function call.
      const wasFunction = shadows.map(fieldsOf).some(({ id, call_id }) => call_id === item.call_id && isOwnId(id));
      return isCall(item) ? [] : [wasFunction ? asFunctionOutput(item) : item];
    });
    return { ...request, input };
  }

  /** The server would reject a reference to an item of ours, so one that we have forgotten is left out. */
  private withOwnItems(request: Fields): Fields {
    const input = mapList(request.input, (item) =>
      isReference(item) && isOwnId(item.id) ? this.find(`item ${item.id}`)?.before[0] : item,
    );
    return input === request.input ? request : { ...request, input: (input as unknown[]).filter(Boolean) };
  }

  private find(key: string): Link | undefined {
    const entry = this.links.get(key);
    if (entry && this.links.delete(key)) this.links.set(key, entry);
    return entry?.link;
  }

  private keep(key: string, link: Link): void {
    const size = key.length + writeFields({ ...link, previous: stringOf(link.previous) }).length;
    if (size > MAX_SIZE / 2) return;
    this.size += size - (this.links.get(key)?.size ?? 0);
    this.links.delete(key);
    this.links.set(key, { link, size });
    for (const [oldest, entry] of this.links) {
      if (this.size <= MAX_SIZE) break;
      this.size -= entry.size;
      this.links.delete(oldest);
    }
  }
}

function conversationKey({ conversation }: Fields): string {
  return `conversation ${stringOf(fieldsOf(conversation).id ?? conversation)}`;
}

function isMessage({ type }: Fields): boolean {
  return type === "message";
}

function isReference({ type, role }: Fields): boolean {
  return (type ?? "item_reference") === "item_reference" && role === undefined;
}
