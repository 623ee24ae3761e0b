import { TEXT_FIELD } from "./escapes.js";

const IDENTIFIER = /^[a-z]+[A-Z_]\w*$/;
const STANDS_FOR_TEXT = /^(?:content|contents|text|body|data|result|output|response)$/;
const TYPE_NAME = /^(?:string|str|number|integer|int|float|boolean|bool)$/;
const TAKES_A_TYPE = /(?:type|kind|format|as|to)s?$/i;

/** Whether a word with no quotes names a field's value and is not the value, as in `"path": filePath`. */
export function namesTheValue(word: string, field: string): boolean {
  if (TYPE_NAME.test(word)) return !TAKES_A_TYPE.test(field);
  const isIdentifier = IDENTIFIER.test(word);
  if (TEXT_FIELD.test(field)) return isIdentifier || STANDS_FOR_TEXT.test(word);
  return word === field || (isIdentifier && lastWordOf(word) === lastWordOf(field));
}

function lastWordOf(name: string): string | undefined {
  return name
    .split(/_|(?<=[a-z])(?=[A-Z])/)
    .at(-1)
    ?.toLowerCase();
}
