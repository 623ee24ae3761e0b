import { ADVICE_TITLE } from "./advice.js";
import { rateChart } from "./chart.js";
import { count, percent } from "./figures.js";
import { sectionsOf, spanOf, type Table, tablesOf } from "./layout.js";
import { html, type Markup } from "./markup.js";
import type { StatsReport } from "./report.js";
import { STYLE } from "./style.js";
import type { Summary } from "./summary.js";

const MAX_TOOLS = 12;

/** One page that has no script and loads nothing. `more` goes above the figures. */
export function dashboard(report: StatsReport, more: readonly Table[] = []): string {
  const sections = sectionsOf(report).map(({ title, summary }) => section(title, summary));
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Tool call repairs</title>
${STYLE}
</head>
<body>
<h1>Tool call repairs</h1>
${report.notices.map(notice)}
${report.advice.length > 0 && card(ADVICE_TITLE, html`${report.advice.map((line) => html`<p>${line}</p>`)}`)}
${more.map(tableCard)}
${sections.length > 0 ? sections : html`<p>No events.</p>`}
</body>
</html>
`.source;
}

function section(title: string, summary: Summary): Markup {
  const { calls, repaired, recovered, declined, refused, stripped, repairRate, unrepairedRate } = summary.total;
  const tables = tablesOf(summary);
  const share = (tone: string, label: string, rate: number | null, part: number): Markup =>
    rate === null ? figure(tone, count(part), label) : figure(tone, percent(rate), `${label} (${count(part)})`);
  return html`<section>
<h2>${title} <span class="soft">${spanOf(summary)}</span></h2>
${summary.notices.map(notice)}
<div class="row">
${figure("", count(calls), "tool calls logged")}
${share("fixed", "repaired or recovered", repairRate, repaired + recovered)}
${share("unfixed", "declined, refused or stripped", unrepairedRate, declined + refused + stripped)}
</div>
<div class="row">${otherFigures(summary)}</div>
${card("Repair rate per model", rateChart(summary))}
${topFaults(summary)}
${[tables.models, tables.asked].map(tableCard)}
<div class="row">${[tables.lostTokens, tables.adapted, tables.loops].map(tableCard)}</div>
<div class="row">${[tables.rejected, tables.ignored].map(tableCard)}</div>
${[tables.unrepaired, tables.unknownKeys, tables.tools, tables.tags].map(tableCard)}
<div class="row">${[tables.rules, tables.grammars, tables.effects].map(tableCard)}</div>
<div class="row">${[tables.answers, tables.answerFaults].map(tableCard)}</div>
${tableCard(tables.others)}
</section>`;
}

/** Those of which the log has any. */
function otherFigures({ asked, adapted, loops, rejected, ignored, answers }: Summary): Markup[] {
  const figures = [
    ["", sum(asked, "count"), "second requests"],
    ["", sum(adapted, "count"), "requests adapted"],
    ["unfixed", sum(loops, "count"), "loops"],
    ["fixed", sum(rejected, "recovered"), "rejected, then recovered"],
    ["fixed", sum(answers, "repaired"), "JSON answers repaired"],
    ["unfixed", sum(ignored, "count"), "calls in text, ignored"],
  ] as const;
  return figures.filter(([, total]) => total > 0).map(([tone, total, label]) => figure(tone, count(total), label));
}

function sum<Key extends string>(rows: readonly Readonly<Record<Key, number>>[], key: Key): number {
  return rows.reduce((total, row) => total + row[key], 0);
}

function topFaults({ tools }: Summary): Markup | false {
  const faulty = tools.filter((tool) => tool.topFaults.length > 0).slice(0, MAX_TOOLS);
  const most = Math.max(...faulty.map((tool) => tool.topFaults[0]?.count ?? 0));
  const lists = faulty.map((tool) => {
    const items = tool.topFaults.map((fault) => {
      const tone = fault.outcome === "repaired" || fault.outcome === "recovered" ? "fixed" : "unfixed";
      return html`<li class="${tone}"><span><em>${fault.outcome}</em> ${fault.description}</span>
<b>${count(fault.count)}</b><i style="width: ${((fault.count / most) * 100).toFixed(1)}%"></i></li>`;
    });
    return html`<div><h4>${tool.name} <span class="soft">${count(tool.calls - tool.clean)} faulty</span></h4><ul>${items}</ul></div>`;
  });
  return lists.length > 0 && card("Top faults per tool", html`<div class="faults">${lists}</div>`);
}

function tableCard({ title, head, textColumns, rows, footer }: Table): Markup | false {
  if (rows.length === 0) return false;
  const align = (column: number): string => (textColumns.includes(column) ? "text" : "");
  const headings = head.map((cell, column) => html`<th class="${align(column)}">${cell}</th>`);
  const lines = rows.map(
    (row) => html`<tr>${row.map((cell, column) => html`<td class="${align(column)}">${cell}</td>`)}</tr>`,
  );
  return card(
    title,
    html`<div class="scroll"><table><thead><tr>${headings}</tr></thead><tbody>${lines}</tbody></table></div>
${footer && html`<p class="soft">${footer}</p>`}`,
  );
}

function card(title: string, body: Markup): Markup {
  return html`<div class="card"><h3>${title}</h3>${body}</div>`;
}

function figure(tone: string, value: string, label: string): Markup {
  return html`<div class="card figure ${tone}"><b>${value}</b><span class="soft">${label}</span></div>`;
}

function notice(text: string): Markup {
  return html`<p class="notice">${text}</p>`;
}
