export const TAB = 9;
export const NEWLINE = 10;
export const RETURN = 13;
export const SPACE = 32;

export const codeOf = (character: string): number => character.charCodeAt(0);
export const codesOf = (characters: string): Set<number> => new Set([...characters].map(codeOf));

export const isLetter = (code: number): boolean => (code | 32) >= 97 && (code | 32) <= 122;
export const isDigit = (code: number): boolean => code >= 48 && code <= 57;
