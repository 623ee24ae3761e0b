const PIECES_PER_JOIN = 128;

/** Collects small pieces in about their own size. `+=` would keep every piece, with a node for each. */
export class TextBuffer {
  length = 0;
  private joined = "";
  private pieces: string[] = [];

  add(text: string): void {
    this.length += text.length;
    if (this.pieces.push(text) === PIECES_PER_JOIN) this.join();
  }

  toString(): string {
    this.join();
    return this.joined;
  }

  private join(): void {
    this.joined += this.pieces.join("");
    this.pieces = [];
  }
}
