import { isRecord, parseStrict } from "../json/value.js";

/** A server refused what its own model wrote. */
export interface Rejection {
  readonly of: "call" | "answer";
  /** What the model wrote, if the server gave it back. */
  readonly text: string | undefined;
  /** The server checked it against the schema. If we find no fault in it, the server saw one that we can't. */
  readonly brokeSchema: boolean;
}

interface Signal {
  /** Tested against each code, message and finish reason. A group named `text` is what the model wrote. */
  readonly says: RegExp;
  readonly of?: "answer";
}

/** A new server is one row. */
const SIGNALS: readonly Signal[] = [
  // Groq. Its provider package keeps only the message of an error in a stream.
  { says: /^tool_use_failed$/ },
  { says: /^(?:Failed to call a function\.|Tool call validation failed:)/i },
  { says: /^(?:json_validate_failed$|Failed to (?:generate|validate) JSON\.)/, of: "answer" },
  // Ollama. For gpt-oss it quotes the arguments without the tool's name, which are no call.
  { says: /error parsing tool call: raw=/ },
  { says: /XML syntax error on line \d|failed to parse XML|expected element type <function>/ },
  // llama.cpp and LM Studio. Their "Failed to parse tool call arguments as JSON" can be about the history.
  { says: /Failed to parse input at pos \d+(?:: ?(?<text>.*))?/s },
  { says: /output that does not match the expected [\w -]{1,40} format/ },
  // Gemini, also behind chat completions.
  { says: /^Malformed function call: ?(?<text>.*)/s },
  { says: /\bMALFORMED_FUNCTION_CALL$/i },
];

const BROKE_SCHEMA = /(?:did|does) not match (?:the expected )?schema/i;
/** Where servers, gateways and provider packages put an error's words, or another error. */
const HOLDERS = ["responseBody", "error", "code", "message", "metadata", "raw", "data", "cause"];
const MAX_NESTING = 6;

/** Recognises a rejection by what the server said: errors in any wrapping, and finish reasons. */
export function rejectionIn(...said: unknown[]): Rejection | undefined {
  const found: Said = { words: [], generation: undefined };
  for (const value of said) collect(value, found, 0);
  const { words, generation } = found;
  for (const { says, of = "call" } of SIGNALS) {
    const match = words.map((one) => says.exec(one)).find(Boolean);
    if (match)
      return { of, text: generation ?? match.groups?.text, brokeSchema: words.some((one) => BROKE_SCHEMA.test(one)) };
  }
  return undefined;
}

interface Said {
  readonly words: string[];
  /** Groq's copy of what the model wrote. */
  generation: string | undefined;
}

function collect(given: unknown, said: Said, depth: number): void {
  const value = unwrapped(given);
  if (typeof value === "string") said.words.push(value);
  if (!isRecord(value) || depth === MAX_NESTING) return;
  if (typeof value.failed_generation === "string") said.generation ??= value.failed_generation;
  for (const key of HOLDERS) collect(value[key], said, depth + 1);
}

/** An error may come as JSON text, or as a list of one. */
function unwrapped(given: unknown): unknown {
  const value = typeof given === "string" && /^\s*[{[]/.test(given) ? (parseStrict(given) ?? given) : given;
  return Array.isArray(value) ? value[0] : value;
}
