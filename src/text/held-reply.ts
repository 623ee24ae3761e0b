/** `unmarked` is markup that could be an answer, such as bare JSON. It has to meet more conditions before it goes. */
export type MarkupKind = "marked" | "unmarked";

interface HeldPiece {
  readonly kind: "prose" | MarkupKind;
  text: string;
}

/** A reply from its first printed call on. It is held as it was written, until something is known to take its place. */
export class HeldReply {
  /** It outgrew its limit, so it went out as it was written. */
  isTooLong = false;
  private pieces: HeldPiece[] = [];
  private length = 0;
  /** Text that needs no holding, and has yet to be taken. */
  private ready = "";
  private holdsProse = false;
  private isGivenUp = false;

  /** With `strips`, marked calls go whatever follows, so they are no reason to hold anything. */
  constructor(
    private readonly limit: number,
    private readonly strips: boolean,
  ) {}

  get isHolding(): boolean {
    return this.holdsProse;
  }

  /** A call starts here that stays in the text, such as a damaged one. */
  hold(): void {
    this.holdsProse = !this.isGivenUp;
  }

  addProse(text: string): void {
    if (this.holdsProse) this.keep("prose", text);
    else this.ready += text;
  }

  addMarkup(kind: MarkupKind, text: string): void {
    if (this.removesAtOnce(kind)) return;
    this.hold();
    if (this.isGivenUp) this.ready += text;
    else this.keep(kind, text);
  }

  removesAtOnce(kind: MarkupKind): boolean {
    return this.strips && kind === "marked";
  }

  /** Returns what can be shown now. */
  take(): string {
    const { ready } = this;
    this.ready = "";
    return ready;
  }

  /** Lets the prose go, and keeps the markup. */
  releaseProse(): void {
    this.ready += this.textWithout(["marked", "unmarked"]);
    this.pieces = this.pieces.filter(({ kind }) => kind !== "prose");
    this.holdsProse = false;
  }

  /** Lets everything go as it was written, and holds no more. */
  giveUp(): void {
    this.ready += this.textWithout([]);
    this.pieces = [];
    this.holdsProse = false;
    this.isGivenUp = true;
  }

  textWithout(removed: readonly MarkupKind[]): string {
    return this.pieces.map(({ kind, text }) => (removed.some((one) => one === kind) ? "" : text)).join("");
  }

  private keep(kind: HeldPiece["kind"], text: string): void {
    const last = this.pieces.at(-1);
    if (last?.kind === kind) last.text += text;
    else this.pieces.push({ kind, text });
    this.length += text.length;
    this.isTooLong ||= this.length > this.limit;
    if (this.isTooLong) this.giveUp();
  }
}
