import type { Reply } from "../support/scripted-server.js";

/** What there is to see when a task's agent loop has ended. */
export interface Aftermath {
  /** The text of a file in the folder, or nothing if there is no such file. */
  read(name: string): string | undefined;
  /** The tool results that the model was given. */
  readonly results: readonly string[];
}

export interface Task {
  readonly fault: string;
  readonly prompt: string;
  /** The model's replies, in order. After the last of them it says that it is done. */
  readonly replies: readonly Reply[];
  /** The server refuses every request that has tools. */
  readonly hasNoTools?: boolean;
  /** Why the library leaves this fault alone. Its check passes if nothing wrong happens. */
  readonly whyDeclined?: string;
  /** Whether the task was done, and the evidence. */
  check(aftermath: Aftermath): { done: boolean; evidence: string };
}

export const FILES = { "app.env": "PORT=3000\n", "owner.txt": "Platform team\n", "flags.ini": "beta=off\n" };

const calling = (name: string, input: string): Reply => ({ calls: [{ name, input }] });

function fileHolds(name: string, wanted: string): Task["check"] {
  return ({ read }) => {
    const text = read(name)?.trim();
    return { done: text === wanted, evidence: text === undefined ? `there is no ${name}` : `${name} holds "${text}"` };
  };
}

export const TASKS: readonly Task[] = [
  {
    fault: "A prefixed name and broken JSON",
    prompt: "Who owns this service?",
    replies: [calling("functions.read_text_file", "{'path': 'owner.txt',}")],
    check({ results }) {
      const done = results.some((result) => result.includes("Platform team"));
      return { done, evidence: `the model ${done ? "got" : "never got"} the file's text` };
    },
  },
  {
    fault: "Another tool's argument names",
    prompt: "Change the port to 8080.",
    replies: [calling("edit_file", '{"file_path": "app.env", "old_string": "3000", "new_string": "8080"}')],
    check: fileHolds("app.env", "PORT=8080"),
  },
  {
    fault: "A misspelt option that raises no error",
    prompt: "Preview turning beta on, but don't change the file.",
    replies: [
      calling("edit_file", '{"path": "flags.ini", "edits": [{"oldText": "off", "newText": "on"}], "dry_run": true}'),
    ],
    check(aftermath) {
      const { done, evidence } = fileHolds("flags.ini", "beta=off")(aftermath);
      return { done: done && aftermath.results.some((result) => result.includes("+beta=on")), evidence };
    },
  },
  {
    fault: "A leaked call: printed as text, not made",
    prompt: "Record the new port in CHANGES.md.",
    replies: [
      {
        text:
          "I'll note it. <tool_call> <function=write_file> <parameter=path>CHANGES.md</parameter> " +
          "<parameter=content>Port is 8080</parameter> </function> </tool_call>",
      },
      calling("write_file", '{"path": "CHANGES.md", "content": "Port is 8080"}'),
    ],
    check: fileHolds("CHANGES.md", "Port is 8080"),
  },
  {
    fault: "A phantom call: claimed, but missing",
    prompt: "Write 1.1.0 to VERSION.",
    replies: [
      { text: "Writing it now.", finish: "tool_calls" },
      calling("write_file", '{"path": "VERSION", "content": "1.1.0"}'),
    ],
    check: fileHolds("VERSION", "1.1.0"),
  },
  {
    fault: "A call that the server rejects",
    prompt: "Put my name, Ada, in AUTHORS.",
    replies: [{ rejected: '<function=write_file>{"file_path": "AUTHORS", "content": "Ada"}</function>' }],
    check: fileHolds("AUTHORS", "Ada"),
  },
  {
    fault: "A model whose server has no tools",
    prompt: "Put the release's name, Tide, in NAME.",
    hasNoTools: true,
    replies: [{ text: '{"calls": [{"tool": "write_file", "arguments": {"path": "NAME", "content": "Tide"}}]}' }],
    check: fileHolds("NAME", "Tide"),
  },
  {
    fault: "A call that we decline on purpose",
    prompt: "Set the spending limit in LIMIT.",
    replies: [calling("write_file", '{"path": "LIMIT", "content": "100"}{"path": "LIMIT", "content": "1000"}')],
    whyDeclined:
      "These could be two calls, or a draft and its correction. For a tool that only reads, both would run. " +
      "This one writes, so neither does, and the model is told what to send.",
    check({ read }) {
      const done = read("LIMIT") === undefined;
      return { done, evidence: done ? "no guess was written" : `LIMIT holds "${read("LIMIT")}"` };
    },
  },
];
