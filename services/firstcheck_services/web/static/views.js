// From responses to elements. Data only ever becomes text nodes, so a name cannot be markup.

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export function button(text, onclick, properties = {}) {
  return element("button", { type: "button", onclick, ...properties }, text);
}

export function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

export function record({ deals, recentDeals, lastDealDate }) {
  if (!lastDealDate) return counted(deals, "deal");
  return `${counted(deals, "deal")}, ${recentDeals} in the data's last year. Latest on ${lastDealDate}.`;
}

export function similar({ similarCompanies }) {
  return similarCompanies.map(({ company, date }) => (date ? `${company} (${date.slice(0, 7)})` : company)).join(", ");
}

export function termLabel({ kind, name }) {
  return kind === "activity" ? "How active" : name;
}

function line(label, text) {
  return text && element("p", {}, element("span", { className: "quiet" }, `${label} `), text);
}

function reasons(terms, scores, largest) {
  const cells = terms.flatMap((term, at) => {
    const bar = element("span", { className: scores[at] < 0 ? "against" : "" });
    bar.style.width = `${(100 * Math.abs(scores[at])) / largest}%`;
    const size = Math.abs(scores[at]);
    const number = (scores[at] < 0 ? "−" : "+") + (largest < 1 ? size.toPrecision(2) : size.toFixed(1));
    return [
      element("span", {}, termLabel(term)),
      element("span", { className: "track" }, bar),
      element("span", { className: "number quiet" }, number),
    ];
  });
  return element("div", { className: "reasons" }, ...cells);
}

export function cards({ investors, terms }, { open, exclude }) {
  const largest = Math.max(...investors.flatMap((found) => found.termScores.map(Math.abs))) || 1;
  return investors.map((found, at) =>
    element("li", { className: "panel" },
      element("div", { className: "title" },
        element("span", { className: "rank" }, `${at + 1}`),
        element("h2", {}, button(found.name, () => open(found.name), { className: "name" })),
        button("Exclude", () => exclude(found.name), { ariaLabel: `Exclude ${found.name}` })),
      element("div", { className: "about" },
        element("p", {}, record(found.facts)),
        line("Similar to you:", similar(found)),
        line("Usually:", [...found.facts.usualStages.slice(0, 2), ...found.facts.usualRegions.slice(0, 1)].join(", "))),
      reasons(terms, found.termScores, largest)));
}

export function portfolio({ facts, portfolio: deals }) {
  const rows = deals.map(({ date, company, stage, tags }) =>
    element("tr", {},
      element("td", {}, date),
      element("td", {}, company, element("div", { className: "quiet" }, tags.join(", "))),
      element("td", {}, stage)));
  const header = element("tr", {}, ...["Date", "Company", "Stage"].map((title) => element("th", {}, title)));
  return [
    element("p", {}, record(facts)),
    line("Usual tags:", facts.usualTags.join(", ")),
    line("Usual stages:", facts.usualStages.join(", ")),
    line("Usual regions:", facts.usualRegions.join(", ")),
    element("table", {}, element("thead", {}, header), element("tbody", {}, ...rows)),
  ].filter(Boolean);
}

export function freshness({ events, investors, lastDate, builtAt }) {
  const size = `${counted(events, "deal")} by ${counted(investors, "investor")}`;
  const built = `Index built on ${builtAt.slice(0, 10)}.`;
  if (!lastDate) return `${size}, without dates. ${built}`;
  const days = Math.floor((Date.now() - Date.parse(lastDate)) / 86400000);
  const [amount, unit] = days < 60 ? [days, "day"] : days < 730 ? [days / 30.4, "month"] : [days / 365.25, "year"];
  const ago = new Intl.RelativeTimeFormat("en", { numeric: "auto" }).format(-Math.floor(amount), unit);
  return `${size}. The latest is from ${lastDate}, ${ago}. ${built}`;
}
