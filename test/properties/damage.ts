import fc from "fast-check";

const ALIASES = { path: "file_path", content: "file_content", limit: "max", oldText: "old_string" };

export const picks = fc.array(fc.nat(119), { minLength: 1, maxLength: 40 });
export function picker(numbers) {
  let at = 0;
  return (bound) => numbers[at++ % numbers.length] % bound;
}

/** Applies catalogued faults to a valid value. `pick(n)` gives a number below n, and 0 always means no fault. */
export function damageValue(value, schema, pick) {
  if (schema.enum) return [value, value.toUpperCase(), value.replace("_", "-"), `"${value}"`][pick(4)];
  if (schema.type === "string") return /^[1-9]\d{0,8}$/.test(value) && pick(2) ? Number(value) : value;
  if (schema.type === "array")
    return damageList(
      value.map((item) => damageValue(item, schema.items, pick)),
      schema,
      pick,
    );
  if (schema.type !== "object") return pick(3) === 1 ? String(value) : value;

  const entries = Object.entries(schema.properties).flatMap(([key, field]) => {
    if (!(key in value))
      return pick(2) ? [[key, field.type === "string" ? null : [null, "null", "None", ""][pick(4)]]] : [];
    const spellings = [key, key, key.toUpperCase(), key.replace(/[A-Z]/, "_$&"), ` ${key}`, ALIASES[key] ?? key];
    return [[spellings[pick(6)], damageValue(value[key], field, pick)]];
  });
  const object = Object.fromEntries(pick(8) === 1 ? [...entries, ["extra", null]] : entries);
  return pick(6) === 1 ? JSON.stringify(object) : object;
}

function damageList(items, schema, pick) {
  const fault = pick(8);
  if (fault === 1) return JSON.stringify(items);
  if (fault === 2 && items.length > 0) return { ...items };
  if (fault === 3 && items.length > 0) return { item: items };
  // A bare value that spells a list or nothing is another fault's output, and no reader could tell them apart.
  const isPlain = typeof items[0] !== "object" && !/^\s*(?:["[{]|(?:null|None)?$)/.test(items[0]);
  return fault === 4 && items.length === 1 && isPlain && schema.items.type !== "array" ? items[0] : items;
}

/** Writes a value as JSON with catalogued syntax faults. */
export function damageText(value, pick) {
  const write = (item) => {
    if (typeof item === "string") {
      const inner = JSON.stringify(item).slice(1, -1);
      const raw = inner.replace(/\\./g, (pair) => ({ "\\n": "\n", "\\t": "\t" })[pair] ?? pair);
      return [`"${inner}"`, `"${raw}"`, `'${inner.replaceAll("'", "\\'")}'`][pick(3)];
    }
    if (typeof item !== "object" || item === null)
      return (pick(4) === 1 && { true: "True", false: "False", null: "None" }[item]) || JSON.stringify(item);
    const key = (name) => (/^\w+$/.test(name) && pick(4) === 1 ? name : write(name));
    const members = Array.isArray(item)
      ? item.map(write)
      : Object.entries(item).map(([name, field]) => `${key(name)}: ${write(field)}`);
    const body =
      members.join([", ", ",\r\n", ", // next\n"][pick(3)]) + (members.length > 0 && pick(4) === 1 ? "," : "");
    return Array.isArray(item) ? `[${body}]` : `{${body}}`;
  };
  const text = write([value, value, { arguments: value }, { name: "tool", parameters: value }, [value]][pick(5)]);
  if (!text.startsWith("{")) return text;
  return [
    text,
    text,
    `\`\`\`json\n${text}\n\`\`\``,
    `${text}}`,
    `{}${text}`,
    text + text,
    `${text}<|call|>`,
    `\uFEFF${text}`,
  ][pick(8)];
}
