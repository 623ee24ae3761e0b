import type { Part } from "./parts.js";

/** The parts of one response on their way out. Those that it holds wait until the response is known to stand. */
export class HeldParts {
  holds: "nothing" | "calls" | "everything" = "nothing";
  private ready: Part[] = [];
  private held: Part[] = [];

  readonly add = (part: Part): void => {
    const isHeld = this.holds === "everything" || (this.holds === "calls" && part.type.startsWith("call"));
    (isHeld ? this.held : this.ready).push(part);
  };

  /** Returns the parts that can go on now. */
  take(): Part[] {
    const { ready } = this;
    this.ready = [];
    return ready;
  }

  /** Lets go of all that is held, and holds no more. */
  release(): void {
    this.ready = this.ready.concat(this.held);
    this.held = [];
    this.holds = "nothing";
  }

  /** Lets go of reasoning, and perhaps of a call's arguments as they arrive. Neither answers the user or runs anything. */
  releaseProgress(withArguments: boolean): void {
    const isProgress = (part: Part): boolean => {
      if (part.type === "other") return !part.isContent;
      return part.type === "reasoning" || (withArguments && (part.type === "call-start" || part.type === "call-delta"));
    };
    this.ready = this.ready.concat(this.held.filter(isProgress));
    this.held = this.held.filter((part) => !isProgress(part));
  }
}
