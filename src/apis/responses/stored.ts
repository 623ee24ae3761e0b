// A server that stores responses has what its model wrote, and knows nothing of what we made of it.
import type { PastCall } from "../../request/history/past.js";
import { type Fields, fieldsOf, listOf, mapList, stringOf, withField, withoutFields } from "../http/fields.js";
import { ON_SERVER } from "../http/memory.js";
import type { Continuation, Link, Links } from "./links.js";
import { asFunctionOutput } from "./plain-tools.js";
import { inputOf, isOwnId, isStored, withoutCallToken } from "./shapes.js";

/** A response as the client got it, beside the server's copy. */
export interface Difference {
  /** The response's id, as the client knows it. */
  readonly id: string;
  /** The id under which the server has it. Absent if the server gave only an error. */
  readonly serverId: string | undefined;
  readonly items: readonly {
    readonly fields: Fields;
    readonly isOnServer: boolean;
    readonly isRetyped: boolean;
    readonly linkId: string | undefined;
  }[];
}

/**
 * Remembers how a response differs from the server's copy, and makes up for that in the requests that refer to it.
 * A request finds that only by a random id of ours, which nobody but the client of that response has seen.
 */
export class StoredResponses {
  constructor(
    private readonly links: Links,
    private readonly owner: string,
  ) {}

  /** `request` is as `complete` returned it. */
  remember(request: Fields, difference: Difference): void {
    if (!isStored(request)) return;
    const { links, owner } = this;
    const continuation = continuationOf(request, difference);
    if (isOwnId(difference.id)) links.keep(owner, difference.id, { continuation });
    for (const { fields: item, isOnServer, isRetyped, linkId } of difference.items) {
      if (isOwnId(item.id)) links.keep(owner, item.id, { item });
      if (linkId) links.keep(owner, linkId, { continuation, isRetyped, ...(!isOnServer && { item }) });
    }
  }

  /** The request with all that it refers to and the server lacks, or the request itself if that is nothing. */
  complete(given: Fields): Fields {
    const request = this.linked(this.withOwnItems(given));
    const withServersId = (item: Fields): Fields =>
      typeof item.call_id === "string" ? withField(item, "call_id", withoutCallToken(item.call_id)) : item;
    return withField(request, "input", mapList(request.input, withServersId));
  }

  private linked(request: Fields): Fields {
    const { conversation, previous_response_id: previous } = request;
    if (!conversation && !previous) return request;
    const links = new Map<unknown, Link>();
    for (const id of [previous, ...idsAnswered(request)]) {
      const link = this.links.find(this.owner, id);
      if (link?.continuation && (conversation || link.continuation.id === previous)) links.set(id, link);
    }
    const [{ continuation } = {}] = links.values();
    if (!continuation) return request;
    const calls = [...links.values()].flatMap(({ item }) => item ?? []);
    const own = mapList(inputOf(request), (item) =>
      links.get(item.call_id)?.isRetyped ? asFunctionOutput(item) : item,
    );
    const input = [...continuation.before, ...calls, ...listOf(own)];
    if (conversation) return { ...request, input };
    const rest = { ...withoutFields(request, ["previous_response_id"]), input };
    return continuation.previous ? { ...rest, previous_response_id: continuation.previous } : rest;
  }

  /** The server would reject a reference to an item of ours, and reasoning that it never gave. */
  private withOwnItems(request: Fields): Fields {
    const input = mapList(request.input, (item) => {
      if (!isOwnId(item.id)) return item;
      const whole = isReference(item) ? this.links.find(this.owner, item.id)?.item : item;
      return whole?.type === "reasoning" ? undefined : whole;
    });
    return input === request.input ? request : { ...request, input: (input as unknown[]).filter(Boolean) };
  }
}

function continuationOf(request: Fields, { id, serverId, items }: Difference): Continuation {
  if (serverId !== undefined) return { id, previous: serverId, before: [] };
  // The server stored nothing of a request that failed, so its input has to go again.
  const messages = items.map(({ fields }) => fields).filter(({ type }) => type === "message");
  return { id, previous: stringOf(request.previous_response_id), before: [...inputOf(request), ...messages] };
}

/** The calls that a request answers and doesn't hold, since the server has them. Only their ids are known. */
export function callsOnServer(request: Fields): PastCall[] {
  if (!request.previous_response_id && !request.conversation) return [];
  return idsAnswered(request).map((id, part) => ({
    type: "call",
    message: ON_SERVER,
    part,
    id,
    toolName: "",
    input: { value: { id } },
  }));
}

/** The ids of the calls that a request has a result for, and doesn't hold itself. */
function idsAnswered(request: Fields): string[] {
  const items = inputOf(request)
    .map(fieldsOf)
    .filter(({ call_id: id }) => typeof id === "string");
  const isOutput = ({ type }: Fields): boolean => stringOf(type).endsWith("_output");
  const ids = new Set(items.filter(isOutput).map(({ call_id: id }) => stringOf(id)));
  for (const item of items) if (!isOutput(item)) ids.delete(stringOf(item.call_id));
  return [...ids];
}

function isReference({ type, role }: Fields): boolean {
  return (type ?? "item_reference") === "item_reference" && role === undefined;
}
