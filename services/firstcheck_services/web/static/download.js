// The shortlist as a CSV file that Excel opens correctly.

import { element, similar, termLabel } from "./views.js";

function cell(value) {
  if (typeof value === "number") return value;
  // A leading apostrophe stops a spreadsheet from taking a name for a formula.
  return `"${value.replace(/^(?=\s*[=+\-@＝＋－＠])/, "'").replaceAll('"', '""')}"`;
}

export function downloadCsv({ investors, terms }) {
  const header = ["rank", "investor", "score", "why", "similar_companies", "deals", "recent_deals", "last_deal_date"];
  const rows = investors.map((found, at) => [
    at + 1,
    found.name,
    Number(found.score.toPrecision(6)),
    terms.map((term, index) => `${termLabel(term)} ${found.termScores[index].toPrecision(3)}`).join("; "),
    similar(found),
    found.facts.deals,
    found.facts.recentDeals,
    found.facts.lastDealDate,
  ]);
  const text = [header, ...rows].map((row) => `${row.map(cell).join(",")}\r\n`).join("");
  const href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
  element("a", { href, download: "shortlist.csv" }).click();
  URL.revokeObjectURL(href);
}
