import { BoundedCache } from "../../base/cache.js";
import type { AdaptationName } from "./index.js";

const HOUR_MS = 3_600_000;
const MAX_MODELS = 1000;

/** What is known of one model on one server. */
export interface ModelMemory {
  recall(): readonly AdaptationName[];
  /** Returns those that it didn't know. */
  learn(names: readonly AdaptationName[]): AdaptationName[];
}

/** The adaptations that worked in the last hour. It holds their names, and nothing of any conversation. */
export class AdaptationMemory {
  private readonly models = new BoundedCache<readonly AdaptationName[]>({ maxSize: MAX_MODELS, lifetime: HOUR_MS });
  private isEmpty = true;

  /** `key` names the model and its server. Most never refuse anything, so it is worked out only after one has. */
  of(key: () => string): ModelMemory {
    const recall = (): readonly AdaptationName[] => (this.isEmpty ? [] : (this.models.get(key()) ?? []));
    return {
      recall,
      learn: (names) => {
        const known = names.length === 0 ? [] : recall();
        const news = names.filter((name) => !known.includes(name));
        if (news.length === 0) return news;
        this.isEmpty = false;
        this.models.set(key(), [...known, ...news]);
        return news;
      },
    };
  }
}
