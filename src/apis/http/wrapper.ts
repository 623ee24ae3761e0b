import type { Part } from "../../driver/parts.js";
import { rewritesSchemas } from "../../options.js";
import type { Pipeline } from "../../pipeline.js";
import { stepsIn } from "../../request/history/past.js";
import { withoutAnchors } from "../../schema/anchors.js";
import { digest } from "./digest.js";
import { type Fields, parseFields, withDigits, writeFields } from "./fields.js";
import { Memory } from "./memory.js";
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

const CREDENTIAL_HEADERS = ["authorization", "api-key", "x-api-key"];
const MAX_WARNINGS = 100;

/** Repair for a client's HTTP requests, in two halves, for hosts that send the request themselves. */
export class Wrapper {
  private readonly memory: Memory;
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

  /** Nothing comes back for a request that should go on as it is, with its response. */
  prepare(api: Wire, text: string, headers: Headers): Prepared | undefined {
    const owner = digest(CREDENTIAL_HEADERS.map((name) => headers.get(name)).join("\n"));
    const wire = api.forOwner?.(owner) ?? api;
    const request = parseFields(text);
    const messages = request && wire.messagesOf(request);
    if (!request || !messages) return undefined;
    try {
      return this.prepared(wire, { text, request, messages, owner }, headers);
    } catch (error) {
      this.pipeline.settings.reporter.fault(error, String(request.model));
      return undefined;
    }
  }

  private prepared(
    wire: Wire,
    given: { text: string; request: Fields; messages: readonly unknown[]; owner: string },
    headers: Headers,
  ): Prepared {
    const { pipeline } = this;
    const { text, request, messages, owner } = given;
    // An AWS signature covers the body.
    const isRequestFixed = headers.get("authorization")?.startsWith("AWS4-") === true;
    const needs = { ...wire.needs, isRequestFixed: isRequestFixed || wire.isSentOnce?.(request) === true };
    const items = wire.readHistory(request);
    const steps = stepsIn(items);
    const asked = { ...wire.readRequest(request), steps: () => steps };

    const memory = this.memory.of({ owner, messages, request: asked });
    const changes = {
      edits: pipeline.edits(items, steps, asked.modelId, memory.recall, asked.tools),
      schemaToSend: rewritesSchemas(pipeline.settings, asked.modelId) ? withoutAnchors : undefined,
    };
    // Looking for long numbers costs as much as parsing, so it is left until the body has to be written.
    const toSend = (): Fields => wire.writeRequest(withDigits(request, text), changes);
    const isSame = isRequestFixed || pipeline.settings.observe || wire.writeRequest(request, changes) === request;

    const onPart = (part: Part): void => {
      if (part.type === "finish") for (const message of part.warnings ?? []) this.warnOnce(message);
      if (part.type === "call" && !part.isForeign && !isRequestFixed) memory.remember(part);
    };
    return {
      body: isSame ? text : writeFields(toSend()),
      repair: (response, { send, signal }) =>
        repairResponse(response, {
          wire,
          request,
          signal,
          onPart,
          newTurn: (holds) => pipeline.turn(asked, { ...needs, holds, resender: "relay" }),
          resend: (reminder, stop) =>
            send(isRequestFixed ? text : writeFields(wire.withReminder(toSend(), reminder)), stop),
        }),
    };
  }

  private warnOnce(message: string): void {
    if (this.warned.has(message) || this.warned.size >= MAX_WARNINGS) return;
    this.warned.add(message);
    this.print(message);
  }
}
