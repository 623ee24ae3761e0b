import type { Part } from "../../driver/parts.js";
import type { Pipeline } from "../../pipeline.js";
import { AdaptationMemory } from "../../request/adaptations/memory.js";
import { Attempts } from "../../request/attempts.js";
import { changesNothing, type RequestView } from "../../request/view.js";
import { digest } from "./digest.js";
import { type Fields, listOf, parseFields, withDigits, writeFields } from "./fields.js";
import { Memory, type RequestMemory } from "./memory.js";
import { repairResponse } from "./repair-response.js";
import type { Wire } from "./wire.js";

/** The way to send a request a second time. */
export interface Resend {
  readonly send: (body: string, signal: AbortSignal) => Promise<Response>;
  readonly signal?: AbortSignal | null | undefined;
}

export interface Prepared {
  /** The body to send: the same string when nothing had to change. */
  readonly body: string;
  repair(response: Response, resend: Resend): Promise<Response>;
}

/** A request as the client made it. */
interface ClientRequest {
  readonly wire: Wire;
  readonly url: string;
  readonly text: string;
  readonly request: Fields;
  /** A digest of its credentials. */
  readonly owner: string;
  readonly isSigned: boolean;
}

const CREDENTIAL_HEADERS = ["authorization", "api-key", "x-api-key"];
const COMPRESSED =
  "A compressed request went on unrepaired, and so did its response. Turn off the client's compression of requests.";
const MAX_WARNINGS = 100;

/** Repair for a client's HTTP requests, in two halves, for hosts that send the request themselves. */
export class Wrapper {
  private readonly memory: Memory;
  private readonly adaptations = new AdaptationMemory();
  private readonly warned = new Set<string>();

  constructor(
    private readonly pipeline: Pipeline,
    private readonly wires: readonly Wire[],
    private readonly print = (message: string): unknown => console.warn(`ai-sdk-tool-repair: ${message}`),
  ) {
    this.memory = new Memory(pipeline.settings.repair);
  }

  /** The API that a request is for, if it is one that we repair. */
  wireFor(url: string, method: string): Wire | undefined {
    const path = url.split(/[?#]/, 1)[0] ?? "";
    return method.toUpperCase() === "POST" ? this.wires.find(({ route }) => route.test(path)) : undefined;
  }

  /** Whether a request's body can be read. A compressed one can't, and the user is told once. */
  canRead(headers: Headers): boolean {
    const isPlain = /^(?:identity)?$/i.test(headers.get("content-encoding") ?? "");
    if (!isPlain) this.warnOnce(COMPRESSED);
    return isPlain;
  }

  /** Nothing comes back for a request that should go on as it is, with its response. */
  prepare(api: Wire, text: string, headers: Headers, url: string): Prepared | undefined {
    const owner = digest(CREDENTIAL_HEADERS.map((name) => headers.get(name)).join("\n"));
    const wire = api.forOwner?.(owner) ?? api;
    const request = parseFields(text);
    if (!request || !wire.messagesOf(request)) return undefined;
    // An AWS signature covers the body.
    const isSigned = headers.get("authorization")?.startsWith("AWS4-") === true;
    try {
      return this.prepared({ wire, text, request, owner, url, isSigned });
    } catch (error) {
      this.pipeline.settings.reporter.fault(error, String(request.model));
      return undefined;
    }
  }

  private prepared(given: ClientRequest): Prepared {
    const { pipeline } = this;
    const { wire, text, request, owner, url, isSigned } = given;
    const needs = {
      ...wire.needs,
      isRequestFixed: isSigned || wire.isSentOnce?.(request) === true,
      countsOnlyCalls: wire.countsOnlyCalls?.(request) === true,
    };
    const { view, memory } = this.read(request, given);
    const server = { name: url, memory: this.adaptations.of(() => digest(`${owner} ${url} ${view.request.modelId}`)) };
    const attempts = isSigned ? undefined : new Attempts(view, pipeline.settings, server);
    const body = (): string => (attempts && !pipeline.settings.observe ? this.bodyOf(attempts, given) : text);

    const onPart = (part: Part): void => {
      if (part.type === "finish") for (const message of part.warnings ?? []) this.warnOnce(message);
      if (part.type === "call" && !part.isForeign && !isSigned) memory.remember(part);
    };
    return {
      body: body(),
      repair: (response, { send, signal }) =>
        repairResponse(response, {
          wire,
          request,
          signal,
          onPart,
          newTurn: (holds) => pipeline.turn(view.request, { ...needs, holds, resender: "relay" }, undefined, attempts),
          resend: (stop) => send(body(), stop),
        }),
    };
  }

  private read(body: Fields, { wire, owner }: ClientRequest): { view: RequestView; memory: RequestMemory } {
    const history = wire.readHistory(body);
    const request = { ...wire.readRequest(body), steps: () => history.steps };
    const memory = this.memory.of({ owner, messages: wire.messagesOf(body) ?? [], request });
    const view = {
      request,
      history,
      declared: wire.readTools(body),
      recall: memory.recall,
      isHistoryStored: wire.isHistoryStored?.(body) === true,
      hasServerTools: listOf(body.mcp_servers).length > 0,
    };
    return { view, memory };
  }

  /** The text of the attempt that is due, which is the client's own when nothing has to change. */
  private bodyOf(attempts: Attempts, given: ClientRequest): string {
    const { wire, text, request } = given;
    const plan = changesNothing(attempts.plan, attempts.view) ? undefined : attempts.plan;
    const sent = wire.writeRequest(request, plan);
    if (sent === request) return text;
    // Looking for long numbers costs as much as parsing, so it is left until the body has to be written.
    const exact = withDigits(request, text);
    if (exact === request) return writeFields(sent);
    return writeFields(wire.writeRequest(exact, plan && attempts.planFor(this.read(exact, given).view)));
  }

  private warnOnce(message: string): void {
    if (this.warned.has(message) || this.warned.size >= MAX_WARNINGS) return;
    this.warned.add(message);
    this.print(message);
  }
}
