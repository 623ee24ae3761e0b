import { isRecord, own } from "../json/value.js";
import { textIn } from "./keywords.js";
import type { Keywords } from "./types.js";

// Relative ids need something to be relative to. Nothing is ever fetched.
const ROOT_URI = "schema://root/";
const HOLDS_DATA = /^(?:enum|const|default|examples)$/;

/** Follows the references inside one schema. */
export class References {
  /** The URI that each subschema's references are relative to. */
  readonly #bases = new Map<unknown, string>();
  readonly #targets = new Map<string, unknown>();
  readonly #root: Keywords;

  constructor(root: Keywords) {
    this.#root = root;
  }

  /** What a subschema refers to. A reference to another document gives nothing, and so counts as satisfied. */
  target(part: Keywords): unknown {
    const ref = part.$ref ?? part.$dynamicRef ?? part.$recursiveRef;
    if (typeof ref !== "string") return undefined;
    if (this.#bases.size === 0) this.#index();
    const found = this.#find(ref, this.#bases.get(part));
    // Tools also nest a schema that has an id, and leave its pointers relative to the root.
    const inRoot = this.#find(ref, this.#bases.get(this.#root));
    const isDynamic = (target: unknown): boolean =>
      !part.$ref &&
      isRecord(target) &&
      (target.$recursiveAnchor === true || `#${textIn(target.$dynamicAnchor)}` === ref);
    if (!isDynamic(found)) return found ?? inRoot;
    // It goes to the outermost anchor of its name, which is only certain when the root has one.
    return isDynamic(inRoot) ? inRoot : undefined;
  }

  #find(ref: string, base = ROOT_URI): unknown {
    const [address = "", fragment = ""] = ref.split("#");
    const uri = absolute(address, base);
    if (fragment !== "" && !fragment.startsWith("/")) return this.#targets.get(`${uri}#${fragment}`);
    return fragment.split("/").slice(1).reduce(child, this.#targets.get(uri));
  }

  #index(): void {
    this.#bases.set(this.#root, ROOT_URI);
    this.#targets.set(ROOT_URI, this.#root);
    // The map grows as it is read, so no depth of schema can overflow the stack.
    for (const [node, outer] of this.#bases) {
      const base = isRecord(node) ? this.#register(node, outer) : outer;
      for (const [keyword, inner] of Object.entries(node as object)) {
        const isNew = typeof inner === "object" && inner !== null && !this.#bases.has(inner);
        if (isNew && !HOLDS_DATA.test(keyword)) this.#bases.set(inner, base);
      }
    }
  }

  /** Notes a subschema's id and anchors, and gives the base for what is inside it. */
  #register(part: Keywords, outer: string): string {
    const id = part.$id ?? part.id;
    const [address = "", fragment] = typeof id === "string" ? id.split("#") : [];
    const base = absolute(address, outer);
    if (!this.#targets.has(base)) this.#targets.set(base, part);
    for (const anchor of [fragment, part.$anchor, part.$dynamicAnchor]) {
      if (typeof anchor === "string") this.#targets.set(`${base}#${anchor}`, part);
    }
    this.#bases.set(part, base);
    return base;
  }
}

function absolute(address: string, base: string): string {
  try {
    return address === "" ? base : new URL(address, base).href;
  } catch {
    return address;
  }
}

function child(node: unknown, segment: string): unknown {
  if (typeof node !== "object" || node === null) return undefined;
  const key = segment.replaceAll("~1", "/").replaceAll("~0", "~");
  try {
    return own(node as Keywords, decodeURIComponent(key));
  } catch {
    return own(node as Keywords, key);
  }
}
