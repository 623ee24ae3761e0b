import type { Grammar, TagsBody } from "../../markup/grammar.js";
import { GAP, NAME, QUOTE } from "../../markup/parts.js";
import { re, token } from "../../markup/patterns.js";
import { CHILD_ELEMENTS, DSML, DSML_WITHOUT_BRACKET, NAME_ATTRIBUTE } from "./tag-parts.js";

const PREFIX = re`${DSML}|[\w-]{1,16}:`;
const KEY = re`${GAP}name = ${QUOTE}(?<key>[^"“”<>\n]{1,128}?)${QUOTE}`;
const TYPE_FIRST = re`${GAP}string=${QUOTE}\w{4,5}${QUOTE}`;
const TYPE = re`${GAP}string = ${QUOTE}?(?<type>true|false)${QUOTE}?`;
const INVOKE_END = re`<?\/(?<prefix>${PREFIX})?invoke[ ]?>`;
const PLAIN_WRAPPER = /(?:[\w-]{1,16}:)?(?:function_calls|tool_calls?)|dots_function_call/;
const WRAPPER = re`${DSML}[a-z_]{1,20}|${PLAIN_WRAPPER}`;
const WRAPPER_END = re`<?\/(?:${DSML}(?:tool|function|call)[a-z_]{0,16}|${PLAIN_WRAPPER})>`;

// A `<` may be lost, and a plain opener may have a DSML closer.
const PARAMETERS: TagsBody = {
  type: "tags",
  key: re`(?:<(?<prefix>${PREFIX})?)?parameter${TYPE_FIRST}?${KEY} ${TYPE}? >`,
  valueEnd: re`<?\/(?<prefix>${PREFIX})?parameter[ ]?>`,
  end: INVOKE_END,
};

/** An `invoke` tag may hold parameters, child elements or a JSON object, or close itself. */
function invoke(id: string, header: RegExp): Grammar[] {
  const open = re`${header}${NAME_ATTRIBUTE} >`;
  const after = re`${WRAPPER_END}|${INVOKE_END}`;
  return [
    { id, open, body: PARAMETERS, after },
    { id, open, body: { ...CHILD_ELEMENTS, end: INVOKE_END }, after },
    { id, open, body: { type: "json" }, after },
    { id, open: re`${header}${NAME_ATTRIBUTE} \/>`, body: { type: "none" }, after },
  ];
}

// Such as `tool_call`, `call_record` and `use_tool`, and not `callback` or `user`.
const CALL_TAG = /(?:\w{1,16}[_:-])?(?:(?:tool)?call|invoke|invocation)(?:[_-]\w{1,16})?|tool[_-]use|use[_-]tool/;
// Any other attribute may be an argument, which would be lost.
const LABELS = re`(?:${GAP}(?:\w{0,10}id|index|type)=${QUOTE}[\w.:-]{0,64}${QUOTE}){0,3}`;
const TOOL_ATTRIBUTE = re`${LABELS}${GAP}(?:name|tool|tool_name|function)=${QUOTE}${NAME}${QUOTE}${LABELS} >`;

/** A tag that no family is known for, with the tool's name in an attribute. */
function namedTag(tag: RegExp, place: Pick<Grammar, "at">): Grammar[] {
  const end = re`<\/${tag}>`;
  const common = { id: "named-tag", open: re`<${tag}${TOOL_ATTRIBUTE}`, ...place };
  return [
    { ...common, body: { type: "json" }, after: end },
    { ...common, body: { ...PARAMETERS, end, declared: true } },
    { ...common, body: { ...CHILD_ELEMENTS, end, declared: true } },
  ];
}

const FUNCTION = re`(?:<tool_call> )?<function${NAME_ATTRIBUTE} >`;
const MINIMAX = "]<]minimax[>[";
const STRAY_WORD = /(?:call|court|count)\r?\n/;

/** Formats whose call tag has a `name` attribute. */
export const INVOKES: readonly Grammar[] = [
  ...invoke("dsml", re`(?:<${WRAPPER}>? |${DSML_WITHOUT_BRACKET}[a-z_]{1,20}> )?<${DSML}invoke`),
  ...invoke(
    "invoke",
    re`(?:${STRAY_WORD} )?(?:<${WRAPPER}> |(?:minimax:tool_call|function_calls)> )?(?:<(?:[\w-]{1,16}:)?)?invoke`,
  ),
  {
    id: "step",
    open: re`(?:<｜tool_calls_begin｜> )?<｜tool_call_begin｜> (?:function)?<｜tool_sep｜> <steptml:invoke${NAME_ATTRIBUTE}>`,
    body: PARAMETERS,
    after: token("<｜tool_call_end｜>", "<｜tool_calls_end｜>"),
  },
  {
    id: "xai",
    open: re`<xai:function_call${NAME_ATTRIBUTE} >`,
    body: { ...PARAMETERS, end: /<\/(?:xai:)?(?:function_call|function|invoke)(?:[^<>\n]{0,32}>)?/ },
    after: /<\/(?:xai:\w{0,16}|function_calls?)(?:[^<>\n]{0,32}>)?/,
  },
  {
    id: "minicpm",
    open: FUNCTION,
    body: {
      type: "tags",
      key: re`<param(?:eter)?${KEY} >`,
      valueEnd: token("</param>", "</parameter>"),
      end: token("</function>"),
      cdata: true,
    },
    after: token("</tool_call>"),
  },
  { id: "minicpm", open: FUNCTION, body: { type: "json" }, after: token("</function>", "</tool_call>") },
  {
    id: "kimi-k3",
    open: re`(?:<\|open\|>tools<\|sep\|> )?<\|open\|>call[ ]tool="(?<name>[^"<>\n]{1,128})"(?:[ ]index="\d{1,6}")?<\|sep\|>`,
    body: {
      type: "tags",
      key: /<\|open\|>argument key="(?<key>[^"<>\n]{1,128})"(?: type="(?<type>\w{1,16})")?<\|sep\|>/,
      valueEnd: token("<|close|>argument<|sep|>"),
      end: token("<|close|>call<|sep|>"),
    },
    after: /<\|close\|>(?:tools|message)<\|sep\|>/,
  },
  {
    id: "minimax-m3",
    open: re`(?:${token(`${MINIMAX}<tool_call>`)} )?${token(`${MINIMAX}<invoke`)}${NAME_ATTRIBUTE}>`,
    body: { type: "elements", token: MINIMAX, root: "invoke" },
    after: token(`${MINIMAX}</tool_call>`),
  },
  ...namedTag(CALL_TAG, {}),
  // These are ordinary XML too, so they are no markers.
  ...namedTag(/tool/, { at: "message" }),
  {
    id: "named-tag",
    open: re`<${NAME}> (?=<)`,
    at: "message",
    body: { ...CHILD_ELEMENTS, end: re`<\/${NAME}>`, framed: true, declared: true },
  },
];
