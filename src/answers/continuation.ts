import { readWhole } from "../json/reader.js";
import { equal, isObject, type Json, own, parseStrict, write } from "../json/value.js";
import type { Container } from "./container.js";
import { Follower } from "./follower.js";

/**
 * The text that makes `sent` into the same value as `answer`. There is none if the answer has changed what was sent.
 * The `ignored` keys may differ, since the validator strips them.
 */
export function continuation(
  sent: string,
  answer: string,
  maxDepth: number,
  ignored?: ReadonlySet<string>,
): string | undefined {
  if (answer.startsWith(sent)) return answer.slice(sent.length);
  const follower = new Follower(maxDepth);
  follower.push(sent);
  let value = readWhole(answer, maxDepth, {}).value;
  let rest = "";
  for (const container of follower.open) {
    rest = membersAfter(container, value) + container.closer + rest;
    value = memberAt(container, value);
  }
  if (follower.expected === "string" && typeof value === "string") rest = restOfString(sent, follower, value) + rest;
  if (parseStrict(sent + rest) === undefined) return undefined;
  const read = (text: string): Json => JSON.parse(text, (key, item) => (ignored?.has(key) ? undefined : item));
  return equal(read(sent + rest), read(answer)) ? rest : undefined;
}

function membersAfter({ keys, key }: Container, holder: Json | undefined): string {
  let members: string[] = [];
  if (Array.isArray(holder)) members = holder.slice(Number(key) + 1).map(write);
  else if (isObject(holder)) {
    const unsent = Object.entries(holder).filter(([name]) => !keys?.has(name));
    members = unsent.map(([name, value]) => `${write(name)}:${write(value)}`);
  }
  return members.map((member) => `,${member}`).join("");
}

function memberAt({ key }: Container, holder: Json | undefined): Json | undefined {
  if (Array.isArray(holder)) return holder[Number(key)];
  return isObject(holder) ? own(holder, String(key)) : undefined;
}

function restOfString(sent: string, { open }: Follower, value: string): string {
  const closers = open.map(({ closer }) => closer).reverse();
  const sofar = open.reduce<Json | undefined>(
    (holder, container) => memberAt(container, holder),
    parseStrict(`${sent}"${closers.join("")}`),
  );
  return write(value.slice(String(sofar).length)).slice(1);
}
