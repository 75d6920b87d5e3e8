// What a founder can say to an index, and how that becomes a request.
//
// An input has a `key` in the URL, a `field` in the request and a `section` of the page. Its
// `control` is a picker unless it says otherwise, and its `kind` is what Search finds for it. Unless
// it `changesScores`, it can only leave investors out.

import { capitalized, counted } from "./html.js";

export const PAGE_SIZE = 10;
export const MAX_PAGE_SIZE = 1000;
const OWN_FIELD = "attributes";

/** Friendlier words for the built-in attributes, by field. Any other goes by its name. */
const WORDING = {
  pitch: { control: "pitch", label: "What does your startup do?", hint: "A sentence or two, in your own words" },
  tags: { label: "Tags", hint: "Search sectors", unit: ["company", "companies"] },
  stage: { label: "Stage", hint: "Any stage" },
  region: { label: "Location", hint: "City, state or country" },
  raising: { label: "Round size", hint: "Such as $1.5M", freeText: true },
};
const INVESTORS = { kind: "investor", many: true, hint: "Search investors" };
const FACT = { many: true, hint: "Any", unit: ["investor"] };

export const EXCLUDED = { ...INVESTORS, key: "exclude", field: "exclude_investors" };
export const IGNORED = { key: "ignore", field: "ignored_tags", many: true, changesScores: true };
export const WHY_NOT = { key: "why", kind: "investor", label: "An investor you expected to see", hint: "Search investors" };

function attributeInput({ name, field, many, values, labels, deals }) {
  return {
    key: field === OWN_FIELD ? `attribute.${name}` : name,
    field,
    section: "startup",
    kind: name,
    many,
    changesScores: true,
    label: capitalized(name.replace(/[_-]/g, " ")),
    hint: "Any",
    listed: values.map((value, at) => ({ value, label: labels[at], count: counted(deals[at], "deal") })),
    ...WORDING[field],
  };
}

function roundInputs(query) {
  return [
    { ...INVESTORS, key: "committed", field: "committed_investors", label: "Investors who have said yes", changesScores: true },
    { key: "competitor", field: "competitors", kind: "company", many: true, label: "Competitors", hint: "Search companies" },
    query.has("competitor") && {
      key: "no_rivals", field: "exclude_competitor_investors", control: "switch", label: "Leave out their investors",
    },
  ].filter(Boolean).map((input) => ({ ...input, section: "round" }));
}

function filterInputs(index, query) {
  const lastYear = Number(index.lastDate.slice(0, 4));
  return [
    (query.has("tag") || query.has("pitch")) && { field: "in_sector", control: "switch", label: "Has invested in my sector" },
    { field: "leads", control: "switch", label: "Has led a round" },
    { ...FACT, field: "investor_types", kind: "investor_type", label: "Investor type" },
    { ...FACT, field: "exclude_investor_types", kind: "investor_type", label: "Leave out these types", hint: "None" },
    { ...FACT, field: "investor_countries", kind: "investor_country", label: "Investor country" },
    {
      field: "active_since", control: "menu", label: "Latest deal",
      choices: [0, 1, 2, 4].map((years) => `${lastYear - years}-01-01`),
      describe: (date) => `In ${date.replace("-01-01", "")} or later`,
    },
    {
      field: "min_deals", control: "menu", label: "Number of deals",
      choices: ["3", "5", "10", "25"],
      describe: (deals) => `At least ${deals}`,
    },
    { ...INVESTORS, field: "only_investors", label: "Only these investors" },
  ].filter((input) => index.filters.includes(input.field)).map((input) => ({ ...input, key: input.field, section: "filters" }));
}

/** The inputs that an index's data supports, and that make sense beside what has been said. */
export function inputsOf(index, query) {
  const attributes = index.attributes.map(attributeInput);
  const pitchFirst = attributes.toSorted((a, b) => (b.control === "pitch") - (a.control === "pitch"));
  return [...pitchFirst, ...roundInputs(query), ...filterInputs(index, query), EXCLUDED, IGNORED];
}

/** Take out of a query what spoke of something that is no longer in it. */
export function dropStale(query, before) {
  if (query.get("pitch") !== before.get("pitch")) query.delete(IGNORED.key);
  if (!query.has("competitor")) query.delete("no_rivals");
  if (!query.has("tag") && !query.has("pitch")) query.delete("in_sector");
}

/** Only supported inputs are sent, so a link that was made for other data still gets a list. */
export function requestOf(index, query, isWanted) {
  const request = { [OWN_FIELD]: [], page_size: Math.min(Number(query.get("top")) || PAGE_SIZE, MAX_PAGE_SIZE) };
  for (const { key, field, kind, many, control } of inputsOf(index, query).filter(isWanted)) {
    const values = query.getAll(key);
    if (field === OWN_FIELD) request[field].push(...values.map((value) => ({ name: kind, value })));
    else if (values.length) request[field] = control === "switch" || (many ? values : values[0]);
  }
  return request;
}

export const paperModelOf = (index) => index.models.slice(1).find((model) => /^probs-cit-w(:|$)/.test(model));

/** "Name [id]": the server goes by the id, and a chip shows the name. */
export const referenceTo = ({ name, id }) => `${name} [${id}]`;

/** A value of some kind as people write it. */
export function labelOf(index, kind, value) {
  if (kind === "investor" || kind === "company") return value.replace(/ \[.+\]$/, "");
  const attribute = index.attributes.find(({ name }) => name === kind);
  return attribute?.labels[attribute.values.indexOf(value)] ?? value;
}
