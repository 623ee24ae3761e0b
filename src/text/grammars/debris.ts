import type { Body, Grammar } from "../../markup/grammar.js";
import { re, token } from "../../markup/patterns.js";
import { DSML, DSML_WITHOUT_BRACKET } from "./tag-parts.js";

const first: Body = { type: "none", place: "first" };
const last: Body = { type: "none", place: "last" };
// An answer may end in one of these too, so it takes a native call to show that a server's parser left it behind.
const besideCall: Body = { type: "none", place: "beside-call" };

// A tag may lack its `>`, and the end of the text may cut its last attribute short.
const ATTRIBUTES = /(?:[ ]\w{1,16}=["“]?[^\s<>"”]{0,128}["”]?){0,2}/;
const DSML_TAG = re`[a-z_]{1,20}${ATTRIBUTES}\/?(?:>|$)|(?:tool|function|call|invoke|param)[a-z_]{0,12}`;
const SHORT_VALUE = /[^<]{0,1024}/;
const NAMESPACE = /(?:(?:minimax|seed|atem|xai|antml):)?/;

/** Markers that carry no call and mean nothing to a reader. */
export const DEBRIS: readonly Grammar[] = [
  { id: "dsml", open: re`<\/?${DSML}${DSML_TAG}?`, body: last },
  { id: "dsml", open: re`${DSML_WITHOUT_BRACKET}${DSML_TAG}?`, body: besideCall },
  { id: "kimi-k3", open: token("<|open|>response<|sep|>"), body: first },
  { id: "kimi-k3", open: /<\|close\|>response<\|sep\|>(?:<\|close\|>message<\|sep\|>)?/, body: last },
  // Python answers `>>>all` with `<built-in function all>`.
  { id: "functionary", open: />>>all\r?\n(?!<)/, at: "line", body: first },
  { id: "hermes", open: /<\/?tool_calls?(?:>|(?![\w:]))/, body: besideCall },
  { id: "qwen-xml", open: /<\/(?:function|parameter)>|<function(?:=[\w.-]{0,128}>?|$)/, body: besideCall },
  { id: "qwen-xml", open: re`<parameter=${SHORT_VALUE}<\/parameter>`, body: besideCall },
  { id: "glm", open: re`(?:<arg_(?:key|value)>${SHORT_VALUE})?<\/arg_(?:key|value)>`, body: besideCall },
  { id: "invoke", open: re`<\/${NAMESPACE}invoke>|<\/?${NAMESPACE}(?:function_calls?|tool_call)>`, body: besideCall },
  { id: "kimi", open: /<\|tool_calls?_(?:section_)?(?:begin|end)\|>/, body: besideCall },
  { id: "deepseek-v3", open: /<[｜|]tool▁calls?▁(?:begin|end)[｜|]>/, body: besideCall },
  { id: "gemma4", open: token("<|tool_call>", "<tool_call|>"), body: besideCall },
  { id: "mistral", open: token("[TOOL_CALLS]"), body: besideCall },
  { id: "minimax-m3", open: re`${token("]<]minimax[>[")}(?:<\/?(?:tool_call|invoke)>)?`, body: besideCall },
];
