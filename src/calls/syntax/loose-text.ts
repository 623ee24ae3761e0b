import { isObject, type Json } from "../../json/value.js";
import { fold, roleOf } from "../../schema/roles.js";
import { type Shape, STRING } from "../../schema/shape.js";
import { isNameOf } from "../names/names.js";
import { namesAField } from "../rules/bare-string.js";
import { soleField } from "../rules/root-list.js";

const SENTINEL = /<[^<>]{1,60}>|\[(?:TOOL_CALLS|ARGS|CALL_ID)\]/g;
const MAX_TEXT_BEFORE = 1000;
// Text round the object that may itself be arguments, code, or the rest of a broken string.
const UNSAFE_BEFORE = /["}\]]|[^o]=|\s-{1,2}\w/;
const UNSAFE_AFTER = /["{}=]|^[^\s<`);.]|^\s*[,:]|\s-{1,2}\w|\w: ?\w|\w\(/;
const OPENING_TAG = /<(?!tool_call\b|function\b|invoke\b|end_|eos>)\w{1,64}[ =>]/;
// The ways in which a header names its tool: after a marker, before a bracket, or alone.
const NAME = String.raw`([\w.-]{1,64})`;
const AFTER_MARKER = String.raw`(?:\bfunctions?[.=]|\bcall:|name="|\[TOOL_CALLS\])${NAME}`;
const BEFORE_BRACKET = String.raw`${NAME}\(\s{0,8}$`;
const ALONE = String.raw`^\s{0,8}(?!json|arg|param|input)${NAME}\s{0,8}$`;
const HEADER_NAME = new RegExp([AFTER_MARKER, BEFORE_BRACKET, ALONE].join("|"), "i");
// What a chat template puts round a call. Whatever else is there is prose.
const MARKUP = [
  /<[^\s<>]{1,60}>|<(?:invoke|function|tool_call) name="[^"<>]{0,64}">/g,
  /\[CALL_ID\]\w{0,16}|\[(?:TOOL_CALLS|ARGS)\]/g,
  /```(?:json\w?|js|javascript|python|text|xml|tool\w{0,8})?|\\[nrt]|:\d{1,6}/g,
  /\b(?:to=|functions?|call|assistant|commentary|analysis|json|arguments|args|parameters|input)\b/gi,
];

/** Whether the text before and after an object is markup or a remark. Nothing, if it may be part of the call. */
export function kindOfNoise(
  before: string,
  after: string,
  value: Json | undefined,
  toolName: string,
  shape: Shape,
): "markup" | "prose" | undefined {
  if (!isObject(value) || before.length > MAX_TEXT_BEFORE || OPENING_TAG.test(before + after)) return undefined;
  const [head, tail] = [before.replace(SENTINEL, " "), after.replace(SENTINEL, " ")];
  // `echo {}` is a command, not an empty object with a header.
  if (Object.keys(value).length === 0 && !/^\s*(?:```\w*\s*)?$/.test(head)) return undefined;
  const named = HEADER_NAME.exec(before)?.slice(1).find(Boolean);
  if (named !== undefined && !isNameOf(named, toolName)) return undefined;
  const mayMatter = UNSAFE_BEFORE.test(head) || UNSAFE_AFTER.test(tail);
  if (mayMatter || namesAField(`${head} ${tail}`, shape.declared)) return undefined;
  const rest = MARKUP.reduce(
    (text, markup) => text.replace(markup, " "),
    `${before.replace(named ?? "", "")} ${after}`,
  );
  return /^[\s().:;`]*$/.test(rest) ? "markup" : "prose";
}

const PIECE_OF_A_CALL = /^[<`,:]|["']\s*:|[}\]]$|<[|/]|^\w+: /;
const NO_VALUE = /^(?:n\/a|none|null|nil|)$/;
const REMARK = /[.!:…。！]$|\n/;

/** Unquoted text may be the tool's one argument, but not when it reads as a remark, markup or the tail of an object. */
export function isPlainValue(text: string, shape: Shape): boolean {
  const field = soleField(shape, STRING);
  if (field === undefined || PIECE_OF_A_CALL.test(text)) return false;
  if (NO_VALUE.test(fold(text.slice(0, 16))) && text !== ".") return false;
  const role = roleOf(field, shape.field(field));
  if (role === "path" || role === "id") return !/\s/.test(text);
  if (role === "command") return /^[a-z./~$]/.test(text) && !/[a-z][.!?:]$/.test(text);
  return !REMARK.test(text);
}
