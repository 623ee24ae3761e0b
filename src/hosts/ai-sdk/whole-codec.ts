import type { FinishPart, Part } from "../../pipeline/parts.js";
import { gather, type WholePart, wholeText } from "../../pipeline/whole.js";
import { decodeCall, decodeFinish, encodeCall, encodeFinish, errorOf } from "./codec.js";
import type { Content, GenerateResult, Model } from "./shapes.js";

export function decodeResult(result: GenerateResult): Part[] {
  const parts = [...result.content.flatMap(decodeContent), decodeFinish(result)];
  return parts.with(0, { ...(parts[0] as Part), responseId: result.response?.id });
}

function decodeContent(frame: Content): Part[] {
  if (frame.type === "tool-call") return [decodeCall(frame)];
  if (frame.type === "reasoning") return [{ type: "reasoning", text: frame.text, frame }];
  if (frame.type !== "text" || frame.text === "") return [{ type: "other", frame }];
  return wholeText(frame.text, frame, frame.providerMetadata !== undefined);
}

/** Throws the error that the response ends in. `earlier` are the provider's warnings from a first request. */
export function encodeResult(parts: readonly Part[], model: Model, earlier: readonly unknown[]): GenerateResult {
  const gathered = gather(parts);
  const finish = gathered.finish as FinishPart;
  const failure = errorOf(finish);
  if (failure) throw failure.error;
  const result = encodeFinish(finish, model) as Partial<GenerateResult> & ReturnType<typeof encodeFinish>;
  const ours = (finish.warnings ?? []).map((message) => ({ type: "other", message }));
  const warnings = [...earlier, ...(result.warnings ?? []), ...ours];
  return {
    ...result,
    content: gathered.content.map(encodeContent),
    warnings: [...new Map(warnings.map((warning) => [JSON.stringify(warning), warning])).values()],
  };
}

function encodeContent(part: WholePart): Content {
  if (part.type === "call") return encodeCall(part);
  const frame = part.frame as Exclude<Content, { type: "tool-call" }> | undefined;
  if (part.type !== "text" || part.text === frame?.text) return frame as Content;
  return { ...frame, type: "text", text: part.text };
}
