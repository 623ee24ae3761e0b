import type { FinishPart, Part } from "../../driver/parts.js";
import { gather, type WholePart, wholeText } from "../../driver/whole.js";
import {
  decodeCall,
  decodeFinish,
  encodeCall,
  encodeFinish,
  errorOf,
  isContent,
  refusesIn,
  serverNameIn,
} from "./codec.js";
import type { Content, GenerateResult, Model } from "./shapes.js";

export function decodeResult(result: GenerateResult): Part[] {
  const asides = textBesideAnswer(result);
  const decode = (frame: Content): Part[] => (asides?.has(frame) ? [{ type: "other", frame }] : decodeContent(frame));
  const refusal: Part[] = refusesIn(result.response?.body) ? [{ type: "refusal" }] : [];
  const parts = [...result.content.flatMap(decode), ...refusal, decodeFinish(result)];
  return parts.with(0, {
    ...(parts[0] as Part),
    responseId: result.response?.id,
    serverName: serverNameIn(result.response?.body),
  });
}

/** Where the provider has picked the text that is the JSON answer, the text parts that are not in it. */
function textBesideAnswer({ content, structuredOutputText }: Partial<GenerateResult>): Set<Content> | undefined {
  if (structuredOutputText === undefined) return undefined;
  const texts = content?.filter((part) => part.type === "text") ?? [];
  const asides = new Set(texts);
  let unmatched = structuredOutputText;
  for (const part of texts.reverse()) {
    if (!("text" in part) || !unmatched.endsWith(part.text)) continue;
    unmatched = unmatched.slice(0, unmatched.length - part.text.length);
    asides.delete(part);
  }
  return unmatched === "" ? asides : undefined;
}

function decodeContent(frame: Content): Part[] {
  if (frame.type === "tool-call") return [decodeCall(frame)];
  if (frame.type === "reasoning") return [{ type: "reasoning", text: frame.text, frame }];
  if (frame.type !== "text" || frame.text === "") return [{ type: "other", isContent: isContent(frame), frame }];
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
  const answer = textBesideAnswer(result) && gathered.content.map((part) => (part.type === "text" ? part.text : ""));
  return {
    ...result,
    ...(answer && { structuredOutputText: answer.join("") }),
    content: gathered.content.filter(({ type }) => type !== "refusal").map(encodeContent),
    warnings: [...new Map(warnings.map((warning) => [JSON.stringify(warning), warning])).values()],
  };
}

function encodeContent(part: WholePart): Content {
  if (part.type === "call") return encodeCall(part);
  if (part.type === "other" && part.thought) return { type: "reasoning", text: part.thought };
  const frame = part.frame as Exclude<Content, { type: "tool-call" }> | undefined;
  if (part.type !== "text" || part.text === frame?.text) return frame as Content;
  return { ...frame, type: "text", text: part.text };
}
