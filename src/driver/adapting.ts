// The driver's part in adapting a request: telling a refusal from a reply, and keeping the adaptation out of the client's sight.
import type { Attempts } from "../request/attempts.js";
import type { TurnRequest } from "../request/request.js";
import { serverWords } from "../request/server-words.js";
import type { Failure, FailurePart, FinishPart, Part } from "./parts.js";
import { rejectionIn } from "./rejections.js";
import type { TurnContext } from "./stage.js";

type StreamedPart = Exclude<Part, FinishPart>;

/** Stands between a host's responses and the turn that reads them. */
export class Adapting {
  /** One for each adaptation that has begun to be used. */
  readonly warnings: string[] = [];
  /** The tools' own names, by the names that the server was given. */
  private ownNames = new Map<string, string>();
  private readonly renamedCalls = new Set<unknown>();
  /** The reply has begun, so it is too late to send another request in its place. */
  private hasContent = false;
  /** An error at the start of a stream, which may be a refusal. */
  private heldFailure: FailurePart | undefined;
  /** The refusal that the client gets if no adaptation helps. */
  private firstRefusal: Failure | undefined;

  constructor(
    private readonly attempts: Attempts,
    private readonly context: TurnContext,
  ) {}

  /** A response is about to come. Returns what it is judged against. */
  nextResponse(): TurnRequest {
    const request = this.attempts.asSent(this.context.request);
    this.ownNames = new Map(request.tools.flatMap(({ name, sentAs }) => (sentAs ? [[sentAs, name]] : [])));
    this.hasContent = false;
    return request;
  }

  /** Gives `read` the parts that the turn is to see. */
  push(part: StreamedPart, read: (part: StreamedPart) => void): void {
    if (part.serverName) this.attempts.sawServer(part.serverName);
    if (!this.hasContent) {
      if (part.type === "failure" && !this.heldFailure) {
        this.heldFailure = part;
        return;
      }
      // Once a stored response's id has gone out, the client would go on from the one that failed.
      this.hasContent = isContent(part) || Boolean(part.responseId && this.context.host.countsOnlyCalls);
      if (this.hasContent) this.release(read);
    }
    read(this.ownNames.size > 0 ? this.withOwnName(part) : part);
  }

  /** Returns the finish that the turn is to read, or nothing if the request is to be adapted and sent again. */
  end(finish: FinishPart, read: (part: StreamedPart) => void): FinishPart | undefined {
    const { attempts, context, firstRefusal } = this;
    const failure = this.hasContent ? undefined : (this.heldFailure?.failure ?? finish.failure ?? finish.thrown);
    const said = failure && [failure.error, "detail" in failure && failure.detail];
    // A server that rejects the model's call has taken the request.
    const isRefused = said !== undefined && !rejectionIn(...said);
    const changes = isRefused ? attempts.adaptTo(serverWords(...said)) : [];
    if (changes.length > 0 && !context.settings.observe) {
      this.firstRefusal ??= failure;
      this.heldFailure = undefined;
      return undefined;
    }
    this.firstRefusal = undefined;
    if (!isRefused) this.warnings.push(...attempts.accepted().map(warningFor));
    this.report(isRefused && firstRefusal ? "failed" : undefined);
    if (isRefused && firstRefusal) {
      this.heldFailure = undefined;
      return { type: "finish", reason: "error", failure: firstRefusal, isChanged: true };
    }
    this.release(read);
    return finish;
  }

  private report(result: "failed" | undefined): void {
    for (const news of this.attempts.takeNews())
      this.context.reporter.report(news.outcome === "adapted" ? { ...news, result } : news);
  }

  private release(read: (part: StreamedPart) => void): void {
    if (this.heldFailure) read(this.heldFailure);
    this.heldFailure = undefined;
  }

  private withOwnName(part: StreamedPart): StreamedPart {
    // Some servers repeat the name in every piece of a call, so none of those can go out as it came.
    if (part.type === "call-delta") return this.renamedCalls.has(part.block) ? { ...part, isChanged: true } : part;
    if (part.type !== "call-start" && part.type !== "call") return part;
    const toolName = part.isForeign ? undefined : this.ownNames.get(part.toolName);
    if (toolName === undefined) return part;
    this.renamedCalls.add(part.block);
    return { ...part, toolName, isChanged: true };
  }
}

function warningFor(name: string): string {
  if (name === "prompted")
    return 'This model gets its tools in the prompt ("prompted"), since tool calls do not work on its server. See promptedTools.';
  return `Requests to this model are adapted to its server ("${name}"). See adaptRequests.`;
}

function isContent(part: StreamedPart): boolean {
  return part.type === "other" ? part.isContent === true : part.type !== "failure";
}
