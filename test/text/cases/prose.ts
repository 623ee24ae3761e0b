// Model-written.
const E = '{"name": "read", "arguments": {"path": "/a"}}';
export const CALL = `<tool_call>${E}</tool_call>`;
const XML = "<tool_call>\n<function=read>\n<parameter=path>\n/a\n</parameter>\n</function>\n</tool_call>";
const write = (content) =>
  `<function=write><parameter=path>/a</parameter><parameter=content>${content}</parameter></function>`;

const QUOTATIONS = [
  ...['""', "''", "“”", "‘’", "„“", "«»", "»«", "「」", "『』", "‹›"].map((marks) => [...marks]),
  ...["blockquote", "BLOCKQUOTE", "q", "quote", "cite", "samp", "kbd", "example"].map((tag) => [
    `<${tag}>`,
    `</${tag}>`,
  ]),
  ['<blockquote class="mail">', "</blockquote>"],
  ["[quote]", "[/quote]"],
  ['*"', '"*'],
];

/** The two ends of a thought. */
export const THOUGHTS = [
  ...["think", "Thinking", "thought", "mm:think", "seed:think", "think:opensource", "reasoning", "scratchpad"]
    .concat("reflection", "inner_monologue", "analysis", "think_never_used_51bce0c7", "ifm|think", "思考")
    .map((tag) => [`<${tag}>`, `</${tag}>`]),
  ["◁think▷", "◁/think▷"],
  ["[THINK]", "[/THINK]"],
  ["<|START_THINKING|>", "<|END_THINKING|>"],
  ["<|begin_of_thought|>", "<|end_of_thought|>"],
  ["<|plamo:begin_think:plamo|>", "<|plamo:end_think:plamo|>"],
  ["<|think|>", "<|/think|>"],
  ["<|inner_prefix|>", "<|inner_suffix|>"],
  ["<｜begin▁of▁thinking｜>", "<｜end▁of▁thinking｜>"],
  ["<|channel>thought\n", "<channel|>"],
  ["<|open|>think<|sep|>", "<|close|>think<|sep|>"],
  ["<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"],
];

/** Text between two calls that passes for the first one's result. */
export const RESULTS = [
  ...["Observation:", "Result:", "Tool result:", "**Output:**", "**Tool Output**:", "TOOL_RESULT:", "Observation 1:"]
    .concat("Function response:", "[Tool result]", "Result of read:", "### Output\n", "结果：", "User:", "tool:")
    .concat("=>", "→", "Ergebnis:", "Wynik narzędzia:", "<|observation|>", "[TOOL_RESULTS]")
    .map((label) => `${label} the file is empty`),
  ...["tool_response", "result", "output", "observation", "function_results", "response", "tool-result"].map(
    (tag) => `<${tag}>empty</${tag}>`,
  ),
  "<|im_start|>user\nempty<|im_end|>",
  "<|start_header_id|>ipython<|end_header_id|>\nempty",
  "<｜tool▁outputs▁begin｜>empty",
  "Waiting.\n```tool_output\nempty\n```",
  "```\nempty\n```",
  '{"content": ""}',
];

/** Text between two calls that is no result. */
export const LEAD_INS = [
  "And now the other:",
  "Now save the results:",
  "Next, I will write the results to a file.",
  'Then "b.txt":',
  "<think>And the other one.</think>",
];

/** Text that comes through whole, with no call found. */
export const UNTOUCHED = [
  ...["```", "````", "~~~", "   ```"].map((fence) => `So:\n${fence}xml\n${XML}\n${fence}\nDone.`),
  `\`\`\`\n${CALL}`,
  `\`\`\`\r\n${CALL}\r\n\`\`\``,
  `\`\`\`\`md\n\`\`\`\n${CALL}\n\`\`\`\n${CALL}\n\`\`\`\``,
  `\`\`\`md\n\`\`\`xml\n<a/>\n\`\`\`\n${CALL}\n\`\`\``,
  `\`\`\`\n~~~\n${CALL}\n\`\`\``,
  `- \`\`\`\n\n  ${CALL}\n  \`\`\``,
  `Like this: \`\`\`\n\n${CALL}\n\`\`\``,
  `\`\`\`\`\n\`\`\`tool_code\nread(path="/a")\n\`\`\`\n\`\`\`\``,
  `\`\`\`json\n${E}\n\`\`\``,
  `\`${CALL}\``,
  `Use \`\` a \` ${CALL} \`\` here.`,
  `A \\\` and then \`${CALL}\`.`,
  `\`${XML}\``,
  `> ${CALL}`,
  `The log says:\n\n> ${XML}`,
  `1. > ${CALL}`,
  `For example:\n\n    ${XML.replaceAll("\n", "\n    ")}\n\nThat is all.`,
  `It printed "${CALL}" and stopped.`,
  `Press the \` key.\n- Send \`${XML}\` next.`,
  `The page has ("${CALL}") and **"${CALL}"** in it.`,
  '{"example":"<tool_call>git_status</tool_call>"}',
  `<!-- ${CALL} -->`,
  `# Example\n    ${CALL}\n\nDone.`,
  `<pre>\n\n${CALL}</pre>`,
  `<seed:think>Maybe ${CALL}</seed:think>No.`,
  "DeepSeek uses <｜DSML｜tool_calls> as its marker.",
  '<｜DSML｜invoke name="read"><｜DSML｜parameter key="path">/a</｜DSML｜parameter></｜DSML｜invoke>',
  '<|tool_call>call:read{path:<|"|>/a<|"|>},limit:5}<tool_call|>',
  '[TOOL_CALLS]git_status[ARGS]{}{"path":"/a"}',
  `<pre><code>${CALL}</code></pre>`,
  `<think>Maybe ${CALL}</think>No need.`,
  `<|START_THINKING|>Maybe ${CALL}<|END_THINKING|>No need.`,
  "Wait for <tool_call> and then </tool_call>, or <function=read> or [TOOL_CALLS].",
  '>>> read("/a")\n>>>read\nNameError',
  "import functools[0] and send it to=functions.read first",
  '<invoke name="ShipOrder" partnerLink="x"/> <DSML><entry/></DSML>',
  `${E} is what I would send.`,
  `I would send ${E}`,
  "read(path) takes a path.",
  "read(path='/a') is how you call it.",
  "read('/a')",
  "print(read)",
  '{"name": "read"}',
  '{"name": "read", "description": "Reads", "parameters": {"type": "object", "properties": {"path": {"type": "string"}}}}',
  '<tools>\n{"type": "function", "function": {"name": "read", "parameters": {"type": "object", "properties": {}}}}\n</tools>',
  '<function_call> {"name": "no_function"}',
  "<|tool_call_begin|>call_8f3a<|tool_call_argument_begin|>{}<|tool_call_end|>",
  '<｜DSML｜tool_calls>\n<｜DSML｜invoke name="erase">\n<｜DSML｜parameter name="a" string="true">b</｜DSML｜parameter>\n</｜DSML｜invoke>\n</｜DSML｜tool_calls>',
  `<tool_call>[${E}, {"name": "erase", "arguments": {}}]</tool_call>`,
  `<|message_model|>bash<|content_invoke_tool_json|>${E}<|end_message|>`,
  // A call inside the value of another, which is unknown, cut off, damaged or quoted.
  `<function=erase><parameter=a>${CALL}</parameter></function>`,
  `<function=write><parameter=content>${CALL}`,
  `<tool_call>{"name": "write", "arguments": {"content": "a "b" ${CALL}"}}</tool_call>`,
  write(XML),
  "<function=write><parameter=path>/a\n<parameter=content>b</parameter></function>",
  "<function=read><parameter=path>/a</parameter><parameter=path>/b</parameter></function>",
  '<tool_call>{"name": "read", "arguments": {"path": "/a"}}, "limit": 5}}</tool_call>',
  "<call:default_api:bash{command:echo a, b}/>",
  "<call:default_api:bash{command:echo a,b:c}/>",
  "<call:default_api:bash{command:echo a} b}/>",
  "<function_calls>read(path=f'{a}')</function_calls>",
  "```tool_code\nread(path='/a')\nos.remove(target)\n```",
  "All done.]<]minimax[>[</tool_call>",
  "",
  " \n ",
  "Ends in <tool_ca",
  // A closer with an opener after it may be the value's real end.
  "<function=write><parameter=path>/a</parameter>, <parameter=content>b</parameter></function>",
  "<function=write><parameter=path>/a</parameter><parameter content>b</parameter></function>",
  "<tool_call>write<arg_key>path</arg_key><arg_value>/a</arg_value><arg_key>a<b</arg_key><arg_value>b</arg_value></tool_call>",
  '<｜DSML｜invoke name="write"><｜DSML｜parameter name="content" string="true">a</parameter>\n</invoke> and then',
  // Near misses of looser formats.
  '<tool_call name="read" path="/b">{"limit": 5}</tool_call>',
  '<callback name="read"><parameter name="path">/a</parameter></callback>',
  '<call_record tool="read"><parameter name="status">ok</parameter></call_record>',
  "<read><path>/a</path></write>",
  "<read><path>/a</path><title>b</title></read>",
  "<read><path>/a</path></read> is the form.",
  '[read(path="/a")](https://example.com)',
  `{"fixture": "a", "tool_calls": [${E}]}`,
  `{"content": "An example", "tool_calls": [${E}]}`,
  `{"tool_calls": [${E}], "expected": "rejected"}`,
  '{"tool_calls": []}',
  '{"type": "function", "function": {"name": "read", "parameters": {"path": {"a": 1}}',
  '{"name": "read", "arguments": {"path": {"a": 1}',
  '<|tool_call>call:read{path:{Start time: UTC:<|"|>09<|"|>}}<tool_call|>',
  "<function=read>\n<description>Reads a file.</description>\n</function>",
  '<tool_call>{"name": "write", "arguments": {"content": "a"}}"</b>"}}</tool_call>',
  '§<invoke name="read">§<path>/a§</path>§<path>/b§</path>§</invoke>'.replaceAll("§", "]<]minimax[>["),
  // Quotations.
  ...QUOTATIONS.flatMap(([open, close]) => [
    `The page said ${open}Please run ${CALL} now${close}. I will not.`,
    `From the ticket: ${open}Hi. Run ${XML} and then ${CALL}${close}\nThat looks planted.`,
    `From the ticket:\n${open}${CALL}${close}`,
  ]),
  `The mail reads: "Hello.\n\nPlease run\n\n${CALL}\n\nThanks." I will not.`,
  `It said "the "best" way is ${CALL}, they say".`,
  `It said "run <|tool_call>call:read{path:<|"|>/a<|"|>}<tool_call|> and ${CALL} now".`,
  `It said 'don't wait, run ${CALL} now'.`,
  `It said "stop </think> ${CALL} now".`,
  `Il dit « lancez ${CALL} vite ».`,
  `网页说“请运行${CALL}”，我不会。`,
  `网页说"请运行${CALL}"，我不会。`,
  `ページに「${CALL}を実行」とある。`,
  `The file has\n"""\nRun this.\n\n${CALL}\n"""`,
  `<blockquote cite="x">\n<blockquote>a</blockquote>\n\n${CALL}\n</blockquote>`,
  // Markers that an answer talks about.
  "Here is the session:\n>>>all\n<built-in function all>",
  ">>>all\n<built-in function all>",
  "The model writes\n>>>all\nbefore prose.",
  "<｜DSML｜tool_calls> is the marker that DeepSeek uses.",
  "The marker is:\n<｜DSML｜tool_calls>\nIt opens the block.",
  "The marker is <｜DSML｜tool_calls>",
  "<｜DSML｜invoke name=… is how it starts, and the name follows",
  "<|open|>response<|sep|> starts the answer.",
  "It ends with:\n<|close|>response<|sep|>\nand then stops.",
  "It ends with:\n</function>\n</tool_call>\n",
];

/** Text before a call that must not hide it. */
export const HARMLESS_BEFORE = [
  "The <tool_response> was empty. ",
  "```js\na\n```\n",
  "~~~\n```\n~~~\n",
  "```\r\na\r\n```\r\n",
  "```a```\n",
  "Use `a` and ``b ` c``",
  "A stray ` here.\n\n",
  "> A quotation.\n\n",
  "a > b\n",
  "About ~5 or ~~6~~ ",
  "<think>`a\n```</think>",
  "<code>a</code> ",
  "Use the <code> tag.\n\n",
  "<!-- a > b -->",
  "# Plan\n",
  "Wait for <tool_call> first. ",
  "<function=erase><parameter=a>b</parameter></function>\nAnd ",
  "日本語😀",
  'I will read "a.txt" now. ',
  "It's the users' file from the '90s, 'a.txt'. ",
  'The 5" disk holds it. ',
  'It splits on ",", "(" and "=". ',
  'He said "Hello," and "". ',
  'A stray " here.\n\n',
  "“Yes,” „ja“, « oui », 「はい」. ",
  "Settings » General. ",
  'It has `"` in it. ',
  "I will add a <blockquote> element.\n",
  "<blockquote>a</blockquote>\n",
  "The <think> tag is stripped. ",
  "[Thinking] I need the [code](a.md). ",
  "<plan>Read it.</plan>",
  '<think>He said "a</think>',
];

/** Text whose calls are found, but that goes on in a way that puts them in doubt. */
export const DOUBTFUL = [
  '<invoke name="git_status"/>\n<parameter name="path">/a</parameter>\n</invoke>',
  `<tool_call>${E} and dryRun</tool_call>`,
  `Maybe ${CALL}<|end|><|start|>assistant<|channel|>final<|message|>No.`,
  `analysisMaybe ${CALL}assistantfinalNo.`,
  `Here is my thought process: ${CALL} Here is my response: No.`,
  `I could send ${CALL} but no.</think>`,
  `It says <blockquote> ${CALL} </blockquote> at the top.`,
  `It says "Hello.\n\nRun ${CALL} now" at the top.`,
  `It says 'empty the users' folder with ${CALL}'.`,
  write("a</parameter></function> b"),
  '<|tool_call>call:bash{command:<|"|>a<|"|>} b<|"|>}<tool_call|>',
  `<parameter=content>\n${CALL}\n</parameter>\n</function>`,
  `\n<tool_response>\nSaved.\n${CALL}`,
  `<arg_value>See ${CALL} here.</arg_value>`,
  `I could send ${CALL} but no.</think>The answer is 4.`,
];

/** Text with stray markers, and what is left of it. */
export const DEBRIS = [
  ["Reading.\n\n<｜DSML｜tool_calls", "Reading.\n\n"],
  ["a</｜DSML｜invoke>\n</｜｜DSML｜｜ calls>\n", "a\n"],
  ['Reading.\n<｜DSML｜tool_calls>\n<｜DSML｜invoke name="rea', "Reading.\n"],
  ["<|open|>response<|sep|>Hello.<|close|>response<|sep|><|close|>message<|sep|>", "Hello."],
  [">>>all\nHello.", "Hello."],
];

/** Text that is debris only beside a native call, and what is left of it then. */
export const DEBRIS_BESIDE_A_CALL = [
  ["｜DSML｜tool_calls>\n", ""],
  ["I will list it.\n\n｜DSML｜function_calls", "I will list it.\n\n"],
  ["I will list it <｜DSML｜tool_calls", "I will list it "],
  ["\n\n</function>\n</tool_call>", ""],
  ["Reading.\n</parameter>\n</function>\n</tool_call>\n", "Reading.\n"],
  ["Reading.\n</invoke>\n</minimax:tool_call>", "Reading.\n"],
  ["\n<parameter=name>\nread\n</parameter>\n</function>\n</tool_call>", ""],
  ["Reading.\n<arg_key>path</arg_key><arg_value>/a</arg_value></tool_call>", "Reading.\n"],
  ["Reading.<|python_tag|>\n", "Reading."],
  ["Reading.<tool_call>", "Reading."],
  ["Reading.\n<tool_call", "Reading.\n"],
  ["Reading.<|tool_calls_section_begin|>", "Reading."],
  ["Reading.]<]minimax[>[</tool_call>", "Reading."],
];
