import { count, percent } from "./figures.js";
import { minuteOf } from "./layout.js";
import { html, type Markup } from "./markup.js";
import type { ModelRow, Summary } from "./summary.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [1080, 280, 48, 1036, 12, 252];
/** One for each colour in the style sheet. */
const MAX_LINES = 8;
const MAX_TIME_LABELS = 8;
const GRID_STEPS = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2];
const [MINUTE, DAY_IN_MINUTES] = [60_000, 1440];

interface Scale {
  readonly x: (time: number) => number;
  readonly y: (rate: number) => number;
  readonly periodLength: number;
}

/** The repair rate of each model over time. */
export function rateChart({ models, periodMinutes }: Summary): Markup {
  const rated = models.filter(({ repairRate }) => repairRate !== null);
  const shown = rated.slice(0, MAX_LINES);
  if (shown.length === 0) return html`<p class="soft">There are no rates to draw without clean calls in the log.</p>`;

  const periods = shown.flatMap((model) => model.periods);
  const times = periods.map(({ start }) => Date.parse(start));
  const [first, last] = [Math.min(...times), Math.max(...times)];
  const highest = Math.max(...periods.map(({ repairRate }) => repairRate ?? 0));
  const step = GRID_STEPS.find((candidate) => candidate * 5 >= highest) ?? 0.2;
  const steps = Math.max(Math.ceil(highest / step), 1);
  const scale: Scale = {
    x: (time) => Math.round(LEFT + (RIGHT - LEFT) * (first === last ? 0.5 : (time - first) / (last - first))),
    y: (rate) => Math.round(BOTTOM - ((BOTTOM - TOP) * rate) / (step * steps)),
    periodLength: periodMinutes * MINUTE,
  };
  const grid = Array.from({ length: steps + 1 }, (_, at) => {
    const y = scale.y(at * step);
    return html`<path class="grid" d="M${LEFT} ${y}H${RIGHT}"/>
<text x="${LEFT - 10}" y="${y + 4}" text-anchor="end">${Number((at * step * 100).toFixed(1))}%</text>`;
  });
  const legend = shown.map(({ name, repairRate }, at) => {
    return html`<li class="line-${at}"><i></i>${name} <b>${percent(repairRate)}</b></li>`;
  });
  return html`<ul class="legend">${legend}</ul>
<div class="scroll"><svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="Repair rate of each model over time">
${grid}${timeLabels(first, last, scale)}${shown.map((model, at) => line(model, at, scale))}</svg></div>
<p class="soft">Each point covers ${lengthOf(periodMinutes)}, in UTC.
${rated.length > shown.length && `These are the ${shown.length} busiest of ${rated.length} models.`}</p>`;
}

function line({ name, periods }: ModelRow, index: number, { x, y, periodLength }: Scale): Markup {
  let previous = Number.NaN;
  let path = "";
  const dots: Markup[] = [];
  for (const { start, repairRate, calls } of periods) {
    if (repairRate === null) continue;
    const time = Date.parse(start);
    path += `${time - previous === periodLength ? "L" : "M"}${x(time)} ${y(repairRate)}`;
    previous = time;
    const label = `${name}, ${minuteOf(start)}: ${percent(repairRate)} of ${count(calls)} calls`;
    dots.push(html`<circle cx="${x(time)}" cy="${y(repairRate)}" r="3"><title>${label}</title></circle>`);
  }
  return html`<g class="line-${index}"><path d="${path}"/>${dots}</g>`;
}

function timeLabels(first: number, last: number, { x, periodLength }: Scale): Markup[] {
  const gap = Math.max(Math.ceil((last - first) / periodLength / MAX_TIME_LABELS), 1) * periodLength;
  return Array.from({ length: Math.floor((last - first) / gap) + 1 }, (_, at) => {
    const time = first + at * gap;
    const minute = minuteOf(new Date(time).toISOString());
    const label = periodLength >= DAY_IN_MINUTES * MINUTE ? minute.slice(0, 10) : minute.slice(5);
    return html`<text x="${x(time)}" y="${BOTTOM + 22}" text-anchor="middle">${label}</text>`;
  });
}

function lengthOf(minutes: number): string {
  const inUnits = (size: number, unit: string): string =>
    minutes === size ? `one ${unit}` : `${minutes / size} ${unit}s`;
  if (minutes >= DAY_IN_MINUTES) return inUnits(DAY_IN_MINUTES, "day");
  return minutes >= 60 ? inUnits(60, "hour") : inUnits(1, "minute");
}
