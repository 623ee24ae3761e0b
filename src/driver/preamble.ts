/** Keeps a retry from showing again the text that the first attempt already showed. */
export class Preamble {
  private repeated = "";
  private isDecided: boolean;
  private readonly shown: string;

  /** With `isClosed`, nothing is added to what was shown: more text would spoil a JSON answer. */
  constructor(
    shown: string,
    private readonly isClosed: boolean,
  ) {
    this.shown = shown.trim();
    this.isDecided = this.shown === "";
  }

  /** Holds text back for as long as it repeats what was shown. */
  filter(text: string): string {
    if (this.isClosed) return "";
    if (this.isDecided) return text;
    const fresh = this.repeated === "" ? text.trimStart() : text;
    const expected = this.shown.slice(this.repeated.length, this.repeated.length + fresh.length);
    const matches = fresh.startsWith(expected);
    this.repeated += fresh;
    if (matches && this.repeated.length < this.shown.length) return "";
    this.isDecided = true;
    return matches ? this.repeated.slice(this.shown.length) : `\n\n${this.repeated}`;
  }
}
