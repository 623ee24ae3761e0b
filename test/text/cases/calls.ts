// Model-written. Each row is the text of a message, and the calls in it if they are not just `READ`.
export const READ = ["read", { path: "/a", limit: 20 }];
const STATUS = ["git_status", {}];
const ARGS = '{"path": "/a", "limit": 20}';
const E = `{"name": "read", "arguments": ${ARGS}}`;
const P = E.replace("arguments", "parameters");
const S = '{"name": "git_status", "arguments": {}}';
const PY = "read(path='/a', limit=20)";
const both = (text) => [text, READ, STATUS];
const writes = (content, text) => [text(content), ["write", { path: "/a", content }]];
const CODE = '  if (a < b && c) {\n\treturn "&amp; \\n";\n  }\n```js\n';

const parameters = (prefix = "", [raw, json] = ["", ""]) =>
  `<${prefix}parameter name="path"${raw}>/a</${prefix}parameter>\n<${prefix}parameter name="limit"${json}>20</${prefix}parameter>`;
const invoke = (prefix = "", types?) =>
  `<${prefix}invoke name="read">\n${parameters(prefix, types)}\n</${prefix}invoke>`;
const TYPES = [' string="true"', ' string="false"'];
const D = "｜DSML｜";
const dsml = (bars = D, wrapper = "tool_calls") => `<${bars}${wrapper}>\n${invoke(bars, TYPES)}\n</${bars}${wrapper}>`;
const FUNCTION =
  "<function=read>\n<parameter=path>\n/a\n</parameter>\n<parameter=limit>\n20\n</parameter>\n</function>";
const pairs = (tag = (name) => name, gap = "") =>
  Object.entries(READ[1])
    .map(
      ([key, value]) =>
        `<${tag("arg_key")}>${key}</${tag("arg_key")}>${gap}<${tag("arg_value")}>${value}</${tag("arg_value")}>${gap}`,
    )
    .join("");
const kimi = (id, args = ARGS, gap = "") =>
  ["<|tool_call_begin|>", id, "<|tool_call_argument_begin|>", args, "<|tool_call_end|>"].join(gap);
const k3 = (key, type, value) => `<|open|>argument key="${key}" type="${type}"<|sep|>${value}<|close|>argument<|sep|>`;
const K3 = `<|open|>tools<|sep|><|open|>call tool="read" index="1"<|sep|>${k3("path", "string", "/a")}${k3("limit", "number", 20)}<|close|>call<|sep|><|close|>tools<|sep|>`;
const m3 = (text) => text.replaceAll("§", "]<]minimax[>[");
const GEMMA = 'read{path:<|"|>/a<|"|>,limit:20}';

/** Formats with a marker, which may stand anywhere in a message. */
const CHILDREN = "<path>/a</path><limit>20</limit>";

export const MARKED = {
  "named-tag": [
    `<tool_call id="call_00_k3" name="read">\n${ARGS}\n</tool_call>`,
    `<tool_use name='read' index="1">${CHILDREN}</tool_use>`,
    `<call_record tool="read">\n${parameters()}\n</call_record>`,
  ],
  hermes: [
    '<tool_call>read(path: "/a", limit: 20)</tool_call>',
    `<tool_call>\n${E}\n</tool_call>`,
    `<tool_call>\n${E}`,
    `<tools>\n${E}\n</tools>`,
    `<tool>\n  ${E}\n</tool>`,
    `<tool_call>${PY}</tool_call>`,
    `<tool_call>\n${E}"</tool_call>`,
    `<tool_call>\n${E}'\n</tool_call>`,
    `<tool_call>{"type": "function", "function": ${E}</tool_call>`,
    both(`<tool_call>{"tool_calls": [${E}, ${S}]}</tool_call>`),
    `<tool_call>${P}</tool_call><|im_end|>`,
    `<tool_call>${E}}</tool_call>`,
    `<tool_call>{${E}}</tool_call>`,
    `<tool_call>${E.slice(0, -1)}\n</tool_call>`,
    `<tool_call>[${E.slice(0, -1)}]</tool_call>`,
    both(`<tool_call>[${E.slice(0, -1)}, ${S}]</tool_call>`),
    `<tool_call>\n\`\`\`json\n${E}\n\`\`\`\n</tool_call>`,
    `<tool_call>{"arguments": {'path': '/a', 'limit': 20}, "name": 'read'}</tool_call>`,
    `<tool_call>{"name": "read", "arguments": ${JSON.stringify(ARGS)}}</tool_call>`,
    `<tool_call>{"name": "read", "path": "/a", "limit": 20}</tool_call>`,
    both(`<tool_call>\n${E}\n<tool_call>\n{"name": "git_status"}\n</tool_call>`),
    writes(
      `${CODE}}}</tool_call>`,
      (content) => `<tool_call>${JSON.stringify({ name: "write", arguments: { path: "/a", content } })}</tool_call>`,
    ),
  ],
  "tool-use": [
    `<tool-use>{"tool_calls": [{"id": "pending", "type": "function", "function": {"name": "read"}, "parameters": ${ARGS}}]}</tool-use>`,
    both(`<tool-use>\n{"tool_calls": [${E}, ${S}]\n</tool-use>`),
    `<tool_use>{"name": "read", "input": ${ARGS}}</tool_use>`,
  ],
  dots: [`<dots_function_call>${E}</dots_function_call>`],
  solar: [
    `<|tool_calls|><|tool_call:begin|>a1<|tool_call:name|>read<|tool_call:args|>${ARGS}<|tool_call:end|><|calls|>`,
  ],
  granite: [both(`<|tool_call|>[${E}, ${S}]`), both(`<function_call> ${E} <function_call> ${S}`)],
  mistral: [
    both(`[TOOL_CALLS] [${E.replace(/}$/, ', "id": "a1B2c3D4e"}')}, ${S}]`),
    `[TOOL_CALLS]read[CALL_ID]a1B2c3D4e[ARGS]${ARGS}`,
    both(`[TOOL_CALLS]read[ARGS]${ARGS}[TOOL_CALLS]git_status[ARGS]{}</s>`),
    `[TOOL_CALLS]read${ARGS}`,
  ],
  llama: [
    `<|python_tag|>${P}<|eom_id|>`,
    both(`<|python_tag|>${P}; ${S}<|eot_id|>`),
    `<function=read>${ARGS}</function><|eom_id|>`,
    ...["=read=", "=read", "=read ", "=read,", '=read":', "=read[]", "/read>", "(read)", ">read", '="read">'].map(
      (name) => `<function${name}${ARGS}</function>`,
    ),
    `<function=read(${ARGS})</function>`,
    `<function=read [${ARGS}]</function>`,
    `<function=read ${ARGS}></function>`,
    `<function=read>${ARGS}<function>`,
    `<function=read>${ARGS}"</function>`,
    `<|python_start|>[${PY}]<|python_end|>`,
    ['<|python_tag|>grep.call(pattern="tides")<|eom_id|>', ["grep", { pattern: "tides" }]],
    ['<|python_tag|>grep.call(pattern="the "best" tides")', ["grep", { pattern: 'the "best" tides' }]],
  ],
  "phi4-mini": [`functools[${E}]`, `<|tool_call|>${E}<|/tool_call|>`],
  cohere: [
    `<|START_ACTION|>[{"tool_call_id": "0", "tool_name": "read", "parameters": ${ARGS}}]<|END_ACTION|>`,
    `Action: \`\`\`json\n[{"tool_name": "read", "parameters": ${ARGS}}]\n\`\`\``,
  ],
  jamba: [both(`<tool_calls>[${E}, ${S}]</tool_calls>`)],
  "minimax-m1": [both(`<tool_calls>\n${E}\n${S}\n</tool_calls>`)],
  longcat: [
    `<longcat_tool_call>${E}</longcat_tool_call>`,
    `<longcat_tool_call>read\n${pairs((name) => `longcat_${name}`, "\n")}</longcat_tool_call>`,
  ],
  internlm: [`<|action_start|> <|plugin|>\n${P}<|action_end|>`, `<|action_start|><|plugin|>${E}<|action_end|>`],
  nemotron: [
    `<TOOLCALL>[${E}]</TOOLCALL>`,
    `<TOOLCALL>[{"name": "read", "arguments": ${JSON.stringify(ARGS)}}]</TOOLCALL>`,
  ],
  apertus: [both(`<|tools_prefix|>[{"read": ${ARGS}}, {"git_status": {}}]<|tools_suffix|>`)],
  inkling: [`<|message_model|>read<|content_invoke_tool_json|>${E.replace("arguments", "args")}<|end_message|>`],
  gigachat: [
    `<|function_call|>${E}</s>`,
    `function call<|role_sep|>\n${E}`,
    `<|message_sep|>\n\nfunction call<|role_sep|>\n${E}<|message_sep|>`,
  ],
  kimi: [
    both(
      `<|tool_calls_section_begin|>${kimi("functions.read:0")}${kimi("functions.git_status:1", "")}<|tool_calls_section_end|>`,
    ),
    `<|tool_calls_section_begin|> ${kimi("functions.read:0", ARGS, " ")} <|tool_calls_section_end|>`,
    `<|tool_call_section_begin|>\n${kimi("read:0", ARGS, "\n")}\n<|tool_call_section_end|>`,
    kimi("functions.read:0"),
    `<|tool_call_begin|>functions.read:0${ARGS}<|tool_call_end|>`,
  ],
  "deepseek-v3": [
    `<｜tool▁call▁begin｜>function<｜tool▁sep｜>  read \n\`\`\`json\n${ARGS}\n\`\`\`<｜tool▁call▁end｜>`,
    `<｜tool▁call▁begin｜> read <｜tool▁sep｜> ${ARGS}<｜tool▁call▁end｜>`,
    `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>read\n\`\`\`json\n${ARGS}\n\`\`\`<｜tool▁call▁end｜><｜tool▁calls▁end｜><｜end▁of▁sentence｜>`,
    both(
      `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>read<｜tool▁sep｜>${ARGS}<｜tool▁call▁end｜><｜tool▁call▁begin｜>git_status<｜tool▁sep｜>{}<｜tool▁call▁end｜><｜tool▁calls▁end｜>`,
    ),
  ],
  harmony: [
    `<|channel|>commentary to=read <|constrain|>json<|message|>${ARGS}<|call|>`,
    `<|start|>assistant<|channel|>commentary to=functions.read <|constrain|>json<|message|>${ARGS}<|call|>`,
    `<|start|>assistant to=functions.read<|channel|>commentary json<|message|>${ARGS}<|call|>`,
    `to=functions.read<|channel|>commentary json<|message|>${ARGS}`,
    `commentary to=functions.read json${ARGS}`,
    `assistantcommentary to=functions.read json${ARGS}`,
    `assistant to=functions.readcommentary json${ARGS}`,
    `assistant to=functions.read commentary json\n${ARGS}`,
  ],
  functionary: [both(`>>>read\n${ARGS}>>>git_status\n{}`)],
  "minimax-text": [
    `<function_call>\`\`\`typescript\nfunctions.read(${ARGS})\n\`\`\``,
    `<function_call>\n\`\`\`typescript\nfunctions.read({path: "/a", limit: 20})\n\`\`\``,
  ],
  dsml: [
    ...[D, "｜｜DSML｜｜", "DSML｜", "|DSML|", "||DSML||", " | DSML | ", "‖DSML‖"].map((bars) => dsml(bars)),
    ...["function_calls", "toolcalls", "tool_use"].map((wrapper) => dsml(D, wrapper)),
    dsml("｜DSML｜ ", "calls"),
    dsml("｜｜DSML｜｜ ", "calls"),
    invoke(D, TYPES),
    invoke(D),
    dsml().slice(1),
    dsml().replaceAll(`</${D}parameter`, "</parameter"),
    dsml().replace(`20</${D}parameter`, "20</parameter"),
    dsml().replace(/<\/｜DSML｜(?!tool)/g, "</"),
    dsml().replaceAll(" name", "name").replaceAll(" string", "Ġstring"),
    invoke(D, TYPES).replace(/(name="\w+") (string="\w+")/g, "$2 $1"),
    `<${D}tool_calls>\n${invoke(D, TYPES)}`,
    `<${D}tool_calls\n${invoke(D, TYPES)}`,
    dsml().replace(/"(\w+)"/g, "“$1”"),
    dsml().replaceAll(`<${D}parameter`, "<parameter"),
    `<${D}invoke name="read">\n${ARGS}\n</${D}invoke>`,
    [`<${D}tool_calls>\n<${D}invoke name="git_status"/>\n</${D}tool_calls>`, STATUS],
    writes(
      `${CODE}${invoke()}`,
      (content) =>
        `<${D}invoke name="write"><${D}parameter name="path" string="true">/a</${D}parameter><${D}parameter name="content" string="true">${content}</${D}parameter></${D}invoke>`,
    ),
  ],
  invoke: [
    `<minimax:tool_call>\n${invoke()}\n</minimax:tool_call>`,
    `<function_calls>\n${invoke()}\n</function_calls>`,
    `${invoke()}\n</minimax:tool_call>`,
    `<atem:function_calls>\n${invoke("atem:")}\n</atem:function_calls>`,
    `<minimax:tool_call>\n${invoke().replace(/^/gm, "    ")}\n</minimax:tool_call>`,
    `<dots_function_call>${invoke()}</dots_function_call>`,
    `call\n${invoke()}`,
    `court\n${invoke()}`,
    invoke().replace(/<(?!\/)/g, ""),
    invoke().replaceAll("<", ""),
    invoke().replace(">/a<", ">\n  /a\n<"),
    invoke().replaceAll("</", `</${D}`),
    '<invoke name="read">\n<path>/a</path>\n<limit>20</limit>\n</invoke>',
    writes(
      `\n${CODE}</parameter> ends one`,
      (content) =>
        `<invoke name="write"><parameter name="path">/a</parameter><parameter name="content">${content}</parameter></invoke>`,
    ),
    writes(
      "<b>x</b><i>y</i>",
      (content) => `<invoke name="write"><path>/a</path><content>${content}</content></invoke>`,
    ),
  ],
  step: [
    `<｜tool_calls_begin｜><｜tool_call_begin｜>function<｜tool_sep｜>${invoke("steptml:")}<｜tool_call_end｜><｜tool_calls_end｜>`,
  ],
  xai: [
    "</xai:function_call>",
    "</xai:function_call>\n</xai:function_call>",
    '</xai:function_call">',
    "</function_call>",
  ].map((closer) => `<xai:function_call name="read">${parameters()}${closer}`),
  minicpm: [
    '<functionĠname="read"><paramĠname="path">/a</param><paramname="limit">20</param></function>',
    `<functionname="read">${parameters()}</function>`,
    `<function name="read">\n${ARGS}\n</function>`,
    '<function name="read"><param name="path">/a</param><param name="limit">20</param></function>',
    writes(
      `${CODE}</param></function>`,
      (content) =>
        `<function name="write"><param name="path">/a</param><param name="content"><![CDATA[${content}]]></param></function>`,
    ),
  ],
  "kimi-k3": [K3, `${K3}<|close|>message<|sep|>`],
  "qwen-xml": [
    `<tool_call>${FUNCTION.slice(1)}`,
    `<tool_call>\n${FUNCTION.replace("<function=read>", "read")}\n</tool_call>`,
    `<tool_call>\n${FUNCTION}\n</tool_call>`,
    `${FUNCTION}\n</tool_call>`,
    "<tool_call>\n<function=read>\n<path>\n/a\n</path>\n<limit>20</limit>\n</function>\n</tool_call>",
    FUNCTION.replaceAll("=", " = "),
    `<function=read>${parameters()}</function>`,
    `<tool_call>\n${FUNCTION}`,
    `<tool_call>\nLet me read it.\n${FUNCTION}\n</tool_call>`,
    `<tool_call>\n${FUNCTION.replace("</function>", "")}</tool_call>`,
    `<tool_call>\n${FUNCTION}\n</tool_call>`.replaceAll("\n", "\r\n"),
    FUNCTION.replaceAll(">\n", "> \n").replaceAll("</parameter>", "  </parameter>"),
    `<tool_call>\n${FUNCTION.replace(/^/gm, "  ")}\n</tool_call>`,
    "<function=read><parameter=path=/a</parameter><parameter=limit=20</parameter></function>",
    "<function=read><parameter=path>/a\n</parameter><parameter=limit>20\n</parameter></function>",
    ["<tool_call>\n<function=git_status>\n</function>\n</tool_call>", STATUS],
    ...[`\n${CODE}`, "", "null", "007", "<parameter=x>1</parameter> is one"].map((value) =>
      writes(
        value,
        (content) =>
          `<function=write>\n<parameter=path>\n/a\n</parameter>\n<parameter=content>\n${content}\n</parameter>\n</function>`,
      ),
    ),
  ],
  "seed-oss": [
    [
      "<seed:tool_call>\n<function=grep>\n<parameter=pattern>\na\n</parameter>\n<parameter=include>['*.ts']</parameter>\n</function>\n<function=grep><parameter=pattern>\nb\n</parameter></function>\n</seed:tool_call>",
      ["grep", { pattern: "\na\n", include: ["*.ts"] }],
      ["grep", { pattern: "\nb\n" }],
    ],
  ],
  glm: [
    `<tool_call>read${pairs()}</tool_call>`,
    `<tool_call>read\n${pairs(undefined, "\n")}</tool_call>`,
    `<tool_call>read${pairs().replace("<arg_value>", "")}</tool_call>`,
    ["<tool_call>git_status</tool_call>", STATUS],
    `<tool_call>read\n${ARGS}\n</tool_call>`,
    writes(
      CODE,
      (content) =>
        `<tool_call>write<arg_key>path</arg_key><arg_value>/a</arg_value><arg_key>content</arg_key><arg_value>${content}</arg_value></tool_call>`,
    ),
  ],
  hunyuan: [
    `<tool_calls>\n<tool_call>read<tool_sep>\n${pairs(undefined, "\n")}</tool_call>\n</tool_calls>`,
    `<tool_calls:opensource><tool_call:opensource>read<tool_sep:opensource>${pairs((name) => `${name}:opensource`)}</tool_call:opensource></tool_calls:opensource>`,
  ],
  "minimax-m3": [
    ...["§<include>a§</include>§<include>1§</include>", "§<include>§<glob>a§</glob>§<glob>1§</glob>§</include>"].map(
      (list) => [
        m3(`§<invoke name="grep">§<pattern>b§</pattern>${list}§</invoke>`),
        ["grep", { pattern: "b", include: ["a", "1"] }],
      ],
    ),
    [
      m3(
        '§<invoke name="edit">§<path>/a§</path>§<edits>§<oldText>1§</oldText>§<newText>2§</newText>§</edits>§</invoke>',
      ),
      ["edit", { path: "/a", edits: [{ oldText: "1", newText: "2" }] }],
    ],
    [
      m3(
        '§<tool_call>\n§<invoke name="grep">§<pattern><b>7</b>§</pattern>§<include>§<item>1§</item>§</include>§</invoke>\n§</tool_call>',
      ),
      ["grep", { pattern: "<b>7</b>", include: ["1"] }],
    ],
    [
      m3(
        '§<invoke name="edit">§<path>/a§</path>§<edits>§<item>§<oldText>1§</oldText>§<newText>§</newText>§</item>§</edits>§</invoke>',
      ),
      ["edit", { path: "/a", edits: [{ oldText: "1", newText: "" }] }],
    ],
  ],
  lfm2: [
    both(`<|tool_call_start|>[${E}, ${S}]<|tool_call_end|>`),
    `<|tool_call_start|>${P}<|tool_call_end|>`,
    both(`<|tool_call_start|>[${PY}, git_status()]<|tool_call_end|>`),
  ],
  olmo: [
    `<function_calls>[${E}]</function_calls>`,
    both(`<function_calls>${PY}\ngit_status()</function_calls>`),
    [
      '<function_calls>grep(pattern=r"\\d\\n", include=("a",), ignoreCase=true)</function_calls>',
      ["grep", { pattern: "\\d\\n", include: ["a"], ignoreCase: true }],
    ],
    writes(
      'a "b"\n)</function_calls>',
      (content) => `<function_calls>write(path="/a", content="""${content}""")</function_calls>`,
    ),
  ],
  "tool-code": [
    `\`\`\`tool_code\nprint(default_api.${PY})\n\`\`\``,
    both(`\`\`\`tool_code\n${PY}\ndefault_api.git_status()\n\`\`\``),
    both(`\`\`\`tool_code\n[${PY}, git_status()]\n\`\`\``),
  ],
  gemma4: [
    `<|tool_call>call:${GEMMA}<tool_call|>`,
    `<|tool_call>call:${GEMMA}<turn|>`,
    '<|tool_call>call:read{path:"/a",limit:20}<tool_call|>',
    '<|tool_call>call:read(path: "/a", limit: 20)<tool_call|>',
    `<|tool_call>call:read(${ARGS})<tool_call|>`,
    both(`<|tool_call|>call:${GEMMA}<|tool_call|><|tool_call|>call:git_status{}<|tool_call|>`),
    `<call>${GEMMA}</call>`,
    [
      '<|tool_call>call:edit{path:<|"|>/a<|"|>,edits:[{oldText:<|"|>}\\<|"|>,newText:<|"|><|"|>}]}<tool_call|>',
      ["edit", { path: "/a", edits: [{ oldText: "}\\", newText: "" }] }],
    ],
  ],
  functiongemma: ["<start_function_call>call:read{path:<escape>/a<escape>,limit:20}<end_function_call>"],
  "default-api": [
    ...["<call:", "<declaration:", "<xyzzy:", "declaration:", ""].map(
      (prefix) => `${prefix}default_api:read{path:/a,limit:20}/>`,
    ),
    [
      "<call:default_api:edit{path:/a,edits:[{oldText:a b,newText:1.10}]}/>",
      ["edit", { path: "/a", edits: [{ oldText: "a b", newText: "1.10" }] }],
    ],
  ],
};

/** Formats with no marker, which must be the whole message. */
export const UNMARKED = {
  "bare-json": [
    E,
    `\uFEFF\n${P}<|eot_id|>`,
    both(`${E} ${S}`),
    both(`[${E}, ${S}]`),
    `{"type": "function", ${P.slice(1)}`,
    `{"type": "function", "function": ${E}}`,
    `${E}\n</tool_call>`,
    both(`${E}</tool_call>\n<tool_call>${S}</tool_call>`),
    `[${E}]]`,
    E.replace("read", "functions.read"),
    both(`{"tool_calls": [${E}, ${S}]}`),
    both(`{"content": null, "tool_calls": [${E}, ${S}]}`),
    `{"tool_calls": [{"id": "c9", "type": "function", "function": {"name": "read", "arguments": ${JSON.stringify(ARGS)}}}], "content": ""}`,
    `{"function_call": ${E}}`,
  ],
  llama: [`function=read>${ARGS}</function>`],
  glm4: [`read\n${ARGS}`, both(`read\n${ARGS}>>>git_status\n{}`)],
  mistral: [`read${ARGS}`, `read${ARGS}</function>`, both(`read[ARGS]${ARGS}git_status[ARGS]{}`)],
  pythonic: [both(`[${PY}, git_status()]`), PY, `print(default_api.${PY})`, `[${PY}]]`, `[[${PY}]`, `functions.${PY}`],
  "qwen-xml": [FUNCTION.slice(1), FUNCTION.replace("<function", ""), FUNCTION.replace("<function=", "")],
  glm: [`read${pairs()}</tool_call>`, both(`read\n${pairs()}</tool_call>\ngit_status</tool_call>`)],
  "named-tag": [
    `<read>${CHILDREN}</read>`,
    both(`<read>\n${CHILDREN}\n</read>\n<git_status></git_status>`),
    `<tool name="read">${ARGS}</tool>`,
    `<tool name="read">${parameters()}</tool>`,
  ],
  gemma4: [`call:${GEMMA}`, GEMMA, `call:${GEMMA}<tool_call|>`],
};
