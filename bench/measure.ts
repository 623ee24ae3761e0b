export interface Row {
  work: string;
  figure: string;
  limit: string;
  holds: boolean;
  /** The same work through a peer, where one can do it. */
  peer?: string;
}

/** Milliseconds of processor time so far. Unlike the clock, it stands still while other programs run. */
function processorTime(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** The least processor time that each job takes. They take turns, so that a busy spell hits them alike. */
export async function fastest(rounds: number, ...jobs: (() => unknown)[]): Promise<number[]> {
  const best = jobs.map(() => Number.POSITIVE_INFINITY);
  for (let round = 0; round < rounds; round++) {
    for (const [at, job] of jobs.entries()) {
      const start = processorTime();
      await job();
      best[at] = Math.min(best[at], processorTime() - start);
    }
  }
  return best;
}

export function repeated(count: number, job: () => unknown): () => void {
  return () => {
    for (let done = 0; done < count; done++) job();
  };
}

export const times = (ratio: number): string => `${ratio.toFixed(ratio < 10 ? 2 : 0)}x`;
export const fill = (unit: string, size: number): string => unit.repeat(Math.ceil(size / unit.length));

/** Ten times the input may take at most this many times as long. */
export const MAX_GROWTH = 15;
