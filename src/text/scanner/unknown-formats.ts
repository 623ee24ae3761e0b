// Tells a call in a format that no grammar reads from the HTML, XML, links and JSON of an ordinary answer.

import { offeredName, type ToolDefinition } from "../../base/tool.js";
import { declares } from "../../markup/bodies/typed.js";
import type { Cursor } from "../../markup/cursor.js";
import { NAME } from "../../markup/parts.js";
import { re } from "../../markup/patterns.js";
import { tagOf } from "../../markup/thought-tags.js";
import { firstTag, RESULT_TOKEN } from "./signs.js";

// Other JSON is not held back to be searched.
const FIRST_KEY_OF_CALL = /(?:\[\s{0,64})?\{\s{0,64}["']\w{0,16}(?:tool|action|func|call|command|thought|type)/i;
const TOOL_COMES_FIRST = re`(?:\[ )?\{ ["'](?:(?:\w{0,16}name|method)["'] : ["'])?${NAME}["']`;

/** Whole words, unlike those in `<callout>`, `<invoice>` and `<transaction>`. */
const VERB = /(?<verb>call(?:s|ing|ed)?|invoke|invocation|action|tool.?use|use\w{0,8}tool)(?![a-z])/;
const PREFIX = /[\w-]{1,16}[_:-]|(?:tool|function) ?/;
const NAMED_FOR_CALLS = re`[<[]{1,2}[|｜]?(?:${PREFIX}?${VERB}|${PREFIX}?(?:tool|func))`;
const ANY_TAG_WITH_NAME = re`<\w{1,16}(?:[ ]|> \{ ")(?:name|tool)`;

// Each of these takes in as much as is searched for a tool's name.
const JSON_OBJECT = re`(?:\[ )?\{ ["'][^[}]{0,256}`;
const WRAPPER = new RegExp(re`(?:${NAMED_FOR_CALLS}|${ANY_TAG_WITH_NAME})(?:\n?[^\n]){0,256}`, "i");
const TOOL_AS_TAG = re`<${NAME}[ >/]`;
/** Answers are made of these tags, whatever the tools are called. */
const PART_OF_ANSWER = /^(?:answer|title|summary|time|image|table|link|list|note|task|output|result|response)$/i;

const WORD = /[\w.\u00c0-\u1fff\u3040-\ud7ff-]+/g;
// Round a name that is a value of its own, and neither a word in a sentence nor the key of a plain value.
const BEFORE_VALUE = /[>\]"'=:(]$/;
const AFTER_VALUE = /^(?! \p{L}|["']? ?[:=] ?[^ {])|^ \w+[=:]/u;
const KEY = /([\w-]+)["']?[ ]?[:=><]/g;
const ARGUMENTS = /^(?:arguments|args|parameters|params)$/;
// A tool's declaration names the tool and its fields too.
const DECLARATION = /["<]description[">]|"properties"/;

/** The offered tool that the tag, bracket or JSON object at the cursor calls, if any. */
export function toolCalled(cursor: Cursor, tools: readonly ToolDefinition[]): ToolDefinition | undefined {
  const mayBeJsonCall = cursor.sees(FIRST_KEY_OF_CALL) ?? toolNamed(cursor.sees(TOOL_COMES_FIRST)?.groups?.name, tools);
  const outline = mayBeJsonCall ? cursor.match(JSON_OBJECT) : cursor.sees(WRAPPER);
  const named = outline && toolIn(outline[0], outline.groups?.verb !== undefined, tools);
  if (named || mayBeJsonCall) return named;
  const name = cursor.match(TOOL_AS_TAG)?.groups?.name ?? "";
  return PART_OF_ANSWER.test(name) || tagOf(`<${name}>`) ? undefined : toolNamed(name, tools);
}

/** It takes two of three signs: the opener has a verb, the name stands as a value, and one of the tool's fields follows. */
function toolIn(text: string, hasVerb: boolean, tools: readonly ToolDefinition[]): ToolDefinition | undefined {
  if (DECLARATION.test(text) || text.search(RESULT_TOKEN) === 0 || tagOf(firstTag(text))) return undefined;
  for (const { 0: word, index } of text.matchAll(WORD)) {
    const tool = toolNamed(word, tools);
    if (!tool) continue;
    const rest = text.slice(index + word.length);
    const isValue = BEFORE_VALUE.test(text.slice(0, index).trimEnd()) && AFTER_VALUE.test(rest);
    const hasField = [...rest.matchAll(KEY)].some(([, key = ""]) => ARGUMENTS.test(key) || declares(tool, key));
    if (hasVerb ? isValue || hasField : isValue && hasField) return tool;
  }
  return undefined;
}

function toolNamed(name: string | undefined, tools: readonly ToolDefinition[]): ToolDefinition | undefined {
  return tools.find((tool) => offeredName(tool) === name && tool.inputSchema !== undefined);
}
