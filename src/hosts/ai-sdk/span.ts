import type { RepairEvent } from "../../events/event.js";

export type SpanListener = (event: RepairEvent) => void;

type Attributes = Record<string, string | number | boolean | string[]>;

interface Span {
  addEvent(name: string, attributes: Attributes): unknown;
}

/** What `@opentelemetry/api` registers globally, so that its copies can find each other. Reading it needs no import. */
interface Registry {
  readonly context?: { active(): { getValue(key: symbol): Span | undefined } };
}

/** Puts events on the OpenTelemetry span that is active now. Nothing comes back when nobody traces. */
export function spanListener(): SpanListener | undefined {
  const registry: Registry | undefined = Reflect.get(globalThis, Symbol.for("opentelemetry.js.api.1"));
  const span = registry?.context?.active().getValue(Symbol.for("OpenTelemetry Context Key SPAN"));
  return span && ((event) => span.addEvent(`tool_repair.${event.outcome}`, attributesOf(event)));
}

function attributesOf(event: RepairEvent): Attributes {
  const {
    outcome,
    tool,
    answer,
    toolCallId,
    rules,
    grammar,
    reason,
    effect,
    result,
    issues,
    fingerprint,
    observed,
    tags = {},
  } = event;
  const own = { outcome, answer, grammar, reason, effect, result, fingerprint, observed, rules: [...rules] };
  const entries = [
    ["gen_ai.tool.name", tool],
    ["gen_ai.tool.call.id", toolCallId],
    ...Object.entries(own).map(([name, value]) => [`tool_repair.${name}`, value]),
    ["tool_repair.issues", issues.map(({ code, path }) => (path ? `${code} ${path}` : code))],
    ...Object.entries(tags).map(([name, value]) => [`tool_repair.tags.${name}`, value]),
  ];
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined && String(value) !== ""));
}
