// Shows repair events in an OpenTelemetry trace, and counts them. It runs offline, against a scripted model.
import { deepStrictEqual } from "node:assert";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { OpenTelemetry } from "@ai-sdk/otel";
import { context, metrics, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { MeterProvider, MetricReader } from "@opentelemetry/sdk-metrics";
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { generateText, stepCountIs, type Telemetry, tool, wrapLanguageModel } from "ai";
import { toolRepair } from "ai-sdk-tool-repair";
import { z } from "zod";
import { scriptedServer } from "./support/scripted-server.js";

/** Stands in for your exporter's reader, so that the counts can be printed here. */
class OnDemandReader extends MetricReader {
  protected async onForceFlush(): Promise<void> {}
  protected async onShutdown(): Promise<void> {}
}
const reader = new OnDemandReader();
metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }));

// Your tracing set-up does this. Events then land on the span of their model call with no code of yours.
const exporter = new InMemorySpanExporter();
trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }));
context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());

// For metrics, this is the part to copy.
const counter = metrics.getMeter("tool-repair").createCounter("tool_repair.events");
const middleware = toolRepair({
  leakedCalls: "recover",
  reportClean: true,
  // Fingerprints and made-up tool names have no bound, so they make poor attributes.
  onRepair: ({ model, outcome }) => counter.add(1, { "gen_ai.request.model": model, outcome }),
});

const weather = (input: string) => ({ calls: [{ name: "weather", input }] });
const server = await scriptedServer([
  weather('{"city":"Oslo","days":1}'),
  weather('{"city":"Lima","days":"2"}'),
  weather("{city: 'Pune', days: 3,}"),
  weather('{"days":4}'),
  { text: '<tool_call>{"name":"weather","arguments":{"city":"Kobe","days":5}}</tool_call>' },
  { text: "It is sunny everywhere." },
]);
await generateText({
  model: wrapLanguageModel({
    model: createOpenAICompatible({ name: "scripted", baseURL: server.url })("scripted-model"),
    middleware,
  }),
  tools: {
    weather: tool({ inputSchema: z.object({ city: z.string(), days: z.number() }), execute: async () => "Sunny" }),
  },
  prompt: "How is the weather?",
  stopWhen: stepCountIs(10),
  // @ai-sdk/otel pins another patch of ai than this repository does, and TypeScript tells their types apart.
  telemetry: { integrations: [new OpenTelemetry() as unknown as Telemetry] },
}).finally(server.close);

const traced = exporter
  .getFinishedSpans()
  .flatMap((span) => span.events.map((event) => ({ span: span.name, ...event })));
for (const { span, name, attributes } of traced) console.log(`${span}: ${name}`, attributes);
const repairs = traced.filter(({ name }) => name === "tool_repair.repaired");
deepStrictEqual(
  repairs.map(({ span }) => span),
  ["chat scripted-model", "chat scripted-model"],
);

const { resourceMetrics } = await reader.collect();
const points = resourceMetrics.scopeMetrics[0]?.metrics[0]?.dataPoints ?? [];
for (const { attributes, value } of points) console.log("tool_repair.events", attributes, value);
const counts = Object.fromEntries(points.map(({ attributes, value }) => [attributes.outcome, value]));
deepStrictEqual(counts, { clean: 1, repaired: 2, declined: 1, recovered: 1 });
