// The gates on a tool's name.
import type { Gate } from "../scene.js";
import { native, printed, READ, RECOVER, WRITE } from "./parts.js";

const ISSUE = { title: "Two" };

export const NAME_GATES: Gate[] = [
  {
    gate: "a name that ran before has been switched off",
    ranBefore: ["create_issue", { title: "One" }],
    calls: [native(["create_issue", ISSUE])],
    runs: [],
    twin: { ranBefore: READ, runs: [["github__create_issue", ISSUE]] },
  },
  {
    gate: "a name that has been switched off, in text",
    options: RECOVER,
    ranBefore: ["write", WRITE[1]],
    text: printed(["write", WRITE[1]]),
    runs: [],
    twin: { ranBefore: READ, runs: [WRITE] },
  },
  {
    gate: "arguments in the name that disagree with the others",
    calls: [['Read(file_path="b.txt")', native(READ)[1]]],
    runs: [],
    twin: { calls: [['Read(file_path="a.txt")', "{}"]], runs: [READ] },
  },
  {
    gate: "a tool has no other name until nameAliases gives it one",
    calls: [native(["save", WRITE[1]])],
    runs: [],
    twin: { options: { nameAliases: { Write: ["save"] } }, runs: [WRITE] },
  },
  {
    gate: "a call in text has no other name until nameAliases gives it one",
    options: RECOVER,
    text: printed(["save", WRITE[1]]),
    runs: [],
    twin: { options: { ...RECOVER, nameAliases: { Write: ["save"] } }, runs: [WRITE] },
  },
  {
    gate: "an offered tool's own name beats an alias",
    options: { nameAliases: { Write: ["Read", "save"] } },
    calls: [native(["Read", WRITE[1]])],
    needs: ["response"],
    runs: [["Read", WRITE[1]]],
    twin: { calls: [native(["save", WRITE[1]])], runs: [WRITE] },
  },
];
