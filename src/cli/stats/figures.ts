export function count(value: number): string {
  return value.toLocaleString("en-US");
}

/** Rounding never turns some into none, or most into all. */
export function percent(rate: number | null): string {
  if (rate === null) return "n/a";
  if (rate > 0 && rate < 0.001) return "<0.1%";
  return rate < 1 && rate > 0.999 ? ">99.9%" : `${(rate * 100).toFixed(1)}%`;
}
