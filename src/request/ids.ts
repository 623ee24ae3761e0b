const ID_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
const KIMI_ID = /^functions\.[\w.-]+:\d+$/;

export function randomId(length: number): string {
  const bytes = crypto.getRandomValues(new Uint8Array(length));
  return Array.from(bytes, (byte) => ID_CHARACTERS[byte % ID_CHARACTERS.length]).join("");
}

/** Nine letters and digits: the only form that Mistral takes, and one that every other provider does. */
export function newCallId(): string {
  return randomId(9);
}

/** Whether an id that we made is in Kimi's style, and so holds nothing random. */
export function isNumberedId(id: string): boolean {
  return id.startsWith("functions.");
}

/** The call ids of one conversation, and new ones in the model's own style that clash with none of them. */
export class CallIds {
  private readonly used = new Set<string>();
  /** Kimi copies the style of the ids that it sees, and its server then loses any call in another style. */
  private isNumbered: boolean;

  constructor(modelId: string) {
    this.isNumbered = /kimi/i.test(modelId);
  }

  /** Takes note of an id, and says whether it is the first use of it. */
  add(id: string): boolean {
    this.isNumbered ||= this.used.size === 0 && KIMI_ID.test(id);
    return this.used.size < this.used.add(id).size;
  }

  /** An id for a call that we made. */
  fresh(toolName: string): string {
    return this.unused(toolName, newCallId);
  }

  /** An id for a past call whose own was taken. It is the same on every request, so that prompt caches hold. */
  stable(toolName: string): string {
    return this.unused(toolName, (count) => `call${count.toString(36).padStart(5, "0")}`);
  }

  private unused(toolName: string, make: (count: number) => string): string {
    for (let count = this.used.size; ; count++) {
      const id = this.isNumbered ? `functions.${toolName}:${count}` : make(count);
      if (this.add(id)) return id;
    }
  }
}
