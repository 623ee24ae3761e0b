// What a server said, taken out of whatever gateways and provider packages have wrapped round it.
import { JsonTracker } from "../json/tracker.js";
import { isRecord, parseStrict } from "../json/value.js";

/** The fields of an error that hold its words, or another error. */
const HOLDERS = [
  "responseBody",
  "error",
  "code",
  "type",
  "message",
  "param",
  "detail",
  "msg",
  "metadata",
  "provider_name",
  "raw",
  "data",
  "cause",
];
const MAX_NESTING = 12;

/** What gateways put before a server's words. `server` is their name for it. A new gateway is one row. */
const PREFIXES = [
  // OpenRouter
  /^Upstream error from (?<server>[^:\n]{1,40}): /,
  // LiteLLM, as in `litellm.APIError: APIError: GroqException - `
  /^litellm\.\w+: (?:(?:litellm\.)?\w+Error: ){0,4}(?:(?<server>\w+)Exception(?: \w+)?(?: -|:) )?/,
  // An HTTP status, as in `400 `, `Error code: 400 - ` and `Mistral API error (400): `
  /^(?:(?:status |Error code: )?[45]\d\d(?::| -)?|[\w ]{1,40} \([45]\d\d\):) /,
];
/** What LiteLLM's router adds after them. */
const SUFFIX = /\n?(?:\. Received Model Group=|No fallback model group found| LiteLLM Retried: )/;

type ErrorLayer = string | Record<string, unknown>;

/**
 * Each message, code and finish reason in these errors, bodies and strings, with no gateway's wrapping. Where a gateway
 * names the server, that name is one of them.
 */
export function serverWords(...said: unknown[]): string[] {
  return [...new Set(layersOf(said).filter((layer) => typeof layer === "string"))];
}

/** What the model wrote, where the error has a field for that, as Groq's does. */
export function failedGeneration(...said: unknown[]): string | undefined {
  const texts = layersOf(said).map((layer) => isRecord(layer) && layer.failed_generation);
  return texts.find((text) => typeof text === "string");
}

function layersOf(said: readonly unknown[]): ErrorLayer[] {
  const layers = new Set<ErrorLayer>();
  const add = (value: unknown, depth: number): void => {
    if (depth > MAX_NESTING || layers.has(value as ErrorLayer)) return;
    const inner = contentsOf(value);
    if (isRecord(value) || (typeof value === "string" && !inner)) layers.add(value);
    for (const item of inner ?? []) add(item, depth + 1);
  };
  add(said, 0);
  return [...layers];
}

function contentsOf(value: unknown): readonly unknown[] | undefined {
  if (typeof value === "string") return unwrapped(value);
  if (isRecord(value)) return HOLDERS.map((key) => value[key]);
  return Array.isArray(value) ? value : undefined;
}

/** What is inside one wrapping. Nothing comes back for plain words. */
function unwrapped(text: string): unknown[] | undefined {
  if (/^\s*[{[]/.test(text)) {
    const json = text.trimStart();
    const body = parseStrict(json.slice(0, new JsonTracker().pushUntilClosed(json)));
    return isRecord(body) || (Array.isArray(body) && isRecord(body[0])) ? [body] : undefined;
  }
  const prefix = PREFIXES.map((pattern) => pattern.exec(text)).find(Boolean);
  return prefix ? [prefix.groups?.server, text.slice(prefix[0].length).split(SUFFIX, 1)[0]] : undefined;
}
