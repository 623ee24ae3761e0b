import { type LanguageModelMiddleware, wrapLanguageModel } from "ai";

type Model = ReturnType<typeof wrapLanguageModel>;
type Options = Parameters<Model["doStream"]>[0];
type Part = Awaited<ReturnType<Model["doStream"]>>["stream"] extends ReadableStream<infer Item> ? Item : never;

const CHUNK = 16;

const REQUEST: Options = {
  prompt: [{ role: "user", content: [{ type: "text", text: "Go on." }] }],
  tools: [
    {
      type: "function",
      name: "write",
      inputSchema: { type: "object", properties: { content: { type: "string" } }, required: ["content"] },
    },
  ],
};

export const passThrough: LanguageModelMiddleware = {
  async wrapStream({ doStream }) {
    const { stream } = await doStream();
    return { stream: stream.pipeThrough(new TransformStream({ transform: (part, output) => output.enqueue(part) })) };
  },
};

export function* chunksOf(text: string): Generator<string> {
  for (let at = 0; at < text.length; at += CHUNK) yield text.slice(at, at + CHUNK);
}

function* partsOf(chunks: Iterable<string>): Generator<object> {
  yield { type: "stream-start", warnings: [] };
  yield { type: "text-start", id: "text" };
  for (const delta of chunks) yield { type: "text-delta", id: "text", delta };
  yield { type: "text-end", id: "text" };
  yield {
    type: "finish",
    finishReason: { unified: "stop", raw: "stop" },
    usage: { inputTokens: {}, outputTokens: {} },
  };
}

/** Streams text through a middleware from a model that costs next to nothing. `more` is added to the request. */
export async function streamOf(
  middleware: LanguageModelMiddleware,
  chunks: Iterable<string>,
  more?: Partial<Options>,
): Promise<ReadableStream<Part>> {
  const parts = partsOf(chunks);
  const stream = new ReadableStream<Part>({
    pull(controller) {
      const { done, value } = parts.next();
      if (done) controller.close();
      else controller.enqueue(value as Part);
    },
  });
  const model = { specificationVersion: "v4", provider: "bench", modelId: "bench", doStream: async () => ({ stream }) };
  const wrapped = wrapLanguageModel({ model: model as unknown as Model, middleware });
  return (await wrapped.doStream({ ...REQUEST, ...more })).stream;
}

/** Returns the inputs of the calls in that stream. */
export async function streamThrough(middleware: LanguageModelMiddleware, chunks: Iterable<string>): Promise<string[]> {
  const inputs: string[] = [];
  for await (const part of await streamOf(middleware, chunks)) if (part.type === "tool-call") inputs.push(part.input);
  return inputs;
}
