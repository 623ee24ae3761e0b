// A server that stores responses has what its model wrote, and knows nothing of what we made of it.
import type { PastCall } from "../../request/history/past.js";
import { type Fields, fieldsOf, mapList, stringOf, withField } from "../http/fields.js";
import { ON_SERVER } from "../http/memory.js";
import type { Link, Links } from "./links.js";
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
  /** The items that the server has under another id, and the calls whose results may get a note. */
  readonly changed: readonly Fields[];
}

/**
 * Remembers how a response differs from the server's copy, and makes up for that in the requests that refer to it.
 * A request finds it only with the same credentials and an id that would give the same conversation from the server.
 */
export class StoredResponses {
  /** The calls that a request holds only so that their results get their notes. The server has them already. */
  private readonly shadows = new Set<unknown>();

  constructor(
    private readonly links: Links,
    private readonly owner: string,
  ) {}

  /** `request` is as `complete` returned it. */
  remember(request: Fields, { id, serverId, added, changed }: Difference): void {
    if (request.store === false && !request.conversation) return;
    for (const item of [...added, ...changed]) {
      if (isOwnId(item.id)) this.links.keep(this.itemKey(item), { before: [item], added: [], noted: [] });
    }
    const key = this.responseKey(request, id);
    const calls = { added: added.filter(isCall), noted: changed.filter((item) => isCall(item) && isOwnId(item.id)) };
    if (serverId === undefined) {
      const before = [...inputOf(request), ...added.filter(({ type }) => type === "message")];
      this.links.keep(key, { ...calls, previous: stringOf(request.previous_response_id) || undefined, before });
    } else if (id !== serverId || calls.added.length + calls.noted.length > 0) {
      this.links.keep(key, { ...calls, previous: serverId, before: [] });
    } else if (!request.conversation) this.links.forget(key);
  }

  /** The request with all that it refers to and the server lacks, or the request itself if that is nothing. */
  complete(given: Fields): Fields {
    const request = this.withOwnItems(given);
    const { conversation, previous_response_id: previous } = request;
    const link = conversation || previous ? this.links.find(this.responseKey(request, previous)) : undefined;
    if (!link) return request;
    const calls = callsAnswered(link, request);
    // A conversation keeps its id, so only a result shows that this request is the next one.
    if (conversation && calls.length === 0) return request;
    for (const call of link.noted) this.shadows.add(call);
    const missing = [...link.before, ...calls];
    const linked = conversation ? request : withField(request, "previous_response_id", link.previous);
    return missing.length > 0 ? { ...linked, input: [...missing, ...inputOf(request)] } : linked;
  }

  /** A completed request, without the calls that the server has. `original` is that request before any edit. */
  withoutShadows(request: Fields, original: Fields): Fields {
    const shadows = inputOf(original).filter((item) => this.shadows.has(item));
    if (shadows.length === 0) return request;
    const byCallId = new Map(shadows.map(fieldsOf).map((call) => [call.call_id, call]));
    const input = inputOf(request).flatMap((given) => {
      const item = fieldsOf(given);
      const shadow = item.call_id === undefined ? undefined : byCallId.get(item.call_id);
      if (!shadow) return [given];
      if (isCall(item)) return [];
      // To the server, a call that we made a custom one is still a function call.
      return [isOwnId(shadow.id) ? asFunctionOutput(item) : item];
    });
    return { ...request, input };
  }

  /** The server would reject a reference to an item of ours, and reasoning that it never gave. */
  private withOwnItems(request: Fields): Fields {
    const input = mapList(request.input, (item) => {
      if (!isOwnId(item.id)) return item;
      const whole = isReference(item) ? this.links.find(this.itemKey(item))?.before[0] : item;
      return fieldsOf(whole).type === "reasoning" ? undefined : whole;
    });
    return input === request.input ? request : { ...request, input: (input as unknown[]).filter(Boolean) };
  }

  private itemKey({ id }: Fields): string {
    return `${this.owner} item ${id}`;
  }

  private responseKey({ conversation }: Fields, id: unknown): string {
    if (!conversation) return `${this.owner} response ${stringOf(id)}`;
    return `${this.owner} conversation ${stringOf(fieldsOf(conversation).id ?? conversation)}`;
  }
}

/** The calls that a request answers and doesn't hold, since the server has them. Only their ids are known. */
export function callsOnServer(request: Fields): PastCall[] {
  if (!request.previous_response_id && !request.conversation) return [];
  const items = inputOf(request).map(fieldsOf);
  const ids = new Set(items.filter(isResult).map(({ call_id: id }) => stringOf(id)));
  for (const { call_id: id } of items.filter(isCall)) ids.delete(stringOf(id));
  return [...ids].map((id, part) => ({
    type: "call",
    message: ON_SERVER,
    part,
    id,
    toolName: "",
    input: { value: { id } },
  }));
}

/** The calls that the request has a result for, and doesn't hold itself. */
function callsAnswered({ noted, added }: Link, request: Fields): Fields[] {
  const items = inputOf(request).map(fieldsOf);
  const answered = new Set(items.filter(isResult).map(({ call_id: id }) => id));
  const resent = new Set(items.filter(isCall).map(({ call_id: id }) => id));
  return [...noted, ...added].filter(({ call_id: id }) => answered.has(id) && !resent.has(id));
}

function isReference({ type, role }: Fields): boolean {
  return (type ?? "item_reference") === "item_reference" && role === undefined;
}
