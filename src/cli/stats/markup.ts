import { printable } from "../terminal.js";

/** Only the `html` tag makes one, so text from a log can't be mistaken for markup. */
export interface Markup {
  readonly source: string;
}

type Embedded = Markup | string | number | false | undefined | readonly Embedded[];

/** Escapes everything put into it, except other markup. */
export function html(literals: TemplateStringsArray, ...parts: Embedded[]): Markup {
  return { source: literals.map((literal, at) => literal + render(parts[at])).join("") };
}

function render(part: Embedded): string {
  if (part === undefined || part === false) return "";
  if (typeof part === "object") return "source" in part ? part.source : part.map(render).join("");
  return printable(String(part)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
