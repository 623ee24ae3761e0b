import { hasDigits, type Json, parseStrict } from "../../json/value.js";
import { planEdits } from "../../pipeline/history/edits.js";
import { inputText, stepsIn } from "../../pipeline/history/past.js";
import { Turn } from "../../pipeline/old/turn.js";
import type { Settings } from "../../pipeline/options.js";
import { editHistory, readHistory } from "../chat/history.js";
import { digest, prefixDigests } from "../http/digest.js";
import { NoteStore } from "../http/note-store.js";
import { turnRequestOf, withSchemasToSend } from "./chat-request.js";
import type { Exchange, Retry } from "./exchange.js";
import { repairStream } from "./stream.js";
import { repairWhole } from "./whole.js";
import { type Fields, fieldsOf, readCall, readFields, stringOf, withField, writeFields } from "./wire.js";

export interface PreparedChat {
  /** The body to send: the same string when nothing had to change. */
  readonly body: string;
  repair(response: Response, retry: Retry): Promise<Response>;
}

const CREDENTIAL_HEADERS = ["authorization", "api-key", "x-api-key"];
const MAX_WARNINGS = 100;

/** Repair for chat-completions traffic, in two halves, for hosts that send the request themselves. */
export class ChatRepair {
  private readonly store = new NoteStore();
  private readonly warned = new Set<string>();

  constructor(
    private readonly settings: Settings,
    private readonly print = (message: string): unknown => console.warn(`ai-sdk-tool-repair: ${message}`),
  ) {}

  /** Nothing comes back for a request that should go on as it is, with its response. */
  prepare(text: string, headers: Headers): PreparedChat | undefined {
    const given = readFields(text);
    if (!Array.isArray(given?.messages)) return undefined;
    const { settings, store } = this;
    const modelId = stringOf(given.model);
    try {
      const owner = digest(CREDENTIAL_HEADERS.map((name) => headers.get(name)).join("\n"));
      // An AWS signature covers the body.
      const isFixed = settings.observe || headers.get("authorization")?.startsWith("AWS4-");
      const past: unknown[] = isFixed ? [] : given.messages;
      const contextAt = prefixDigests(past);
      const items = readHistory(past);
      const policy = { modelId, notes: settings.notes, mends: false, replaysText: false };
      const edits = planEdits(items, stepsIn(items), policy, ({ call, result }) => {
        const place = { owner, id: call.id, context: () => contextAt(call.message) };
        return store.find(place, { toolName: call.toolName, input: inputText(call) }, result?.text ?? "");
      });
      const messages = edits.size > 0 ? editHistory(past, edits) : past;
      const context = (): string => contextAt(past.length);
      const sent = isFixed ? given : withSchemasToSend(withField(given, "messages", messages), settings, modelId);
      // Schemas are checked with plain numbers, not with the digits that are kept for the wire.
      const request = hasDigits(given as Json) ? fieldsOf(parseStrict(text)) : given;
      const exchange = this.exchange(request, (call, record) => {
        if (!isFixed && call.id) store.add({ owner, context, id: stringOf(call.id) }, readCall(call), record);
      });
      return {
        body: sent === given ? text : writeFields(sent),
        repair: (response, retry) => repairResponse(response, exchange, retry),
      };
    } catch (error) {
      settings.reporter.fault(error, modelId);
      return undefined;
    }
  }

  private exchange(body: Fields, remember: Exchange["remember"]): Exchange {
    const request = turnRequestOf(body);
    // One of several choices can't be asked for again, and must not fail the others.
    const settings: Settings = Number(body.n) > 1 ? { ...this.settings, phantomCalls: "off" } : this.settings;
    return {
      settings,
      wantsStream: body.stream === true,
      offers: (toolName) => request.tools.some(({ name }) => name === toolName),
      newTurn: () => new Turn(settings, request),
      remember,
      warn: (messages) => {
        for (const message of messages) this.warnOnce(message);
      },
      fault: (error) => settings.reporter.fault(error, request.modelId),
    };
  }

  private warnOnce(message: string): void {
    if (this.warned.has(message) || this.warned.size >= MAX_WARNINGS) return;
    this.warned.add(message);
    this.print(message);
  }
}

async function repairResponse(response: Response, exchange: Exchange, retry: Retry): Promise<Response> {
  // Some polyfills give a Node stream as the body.
  if (!response.ok || typeof response.body?.getReader !== "function") return response;
  const type = response.headers.get("content-type")?.toLowerCase() ?? "text/plain";
  const isStream = type.includes("event-stream") || (exchange.wantsStream && type.startsWith("text/plain"));
  if (isStream) return repairStream(response, exchange, retry);
  return /ndjson|jsonl/.test(type) ? response : repairWhole(response, exchange, retry);
}
