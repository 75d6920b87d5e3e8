// What the server understood, its list, and the ways to take that away.

import { add, copyLink, download, remove, showMore, swap } from "./actions.js";
import { Switch } from "./form.js";
import { capitalized, counted, html } from "./html.js";
import { EXCLUDED, IGNORED, MAX_PAGE_SIZE, labelOf, paperModelOf } from "./inputs.js";
import { Card } from "./investor.js";
import { Chip } from "./picker.js";
import { Comparables, Outlook, WhyNot } from "./plan.js";
import { state } from "./state.js";

const BARS = { key: "bars", label: "Show how scores add up" };
const COMPARE = { key: "compare", label: "Compare with the paper's model" };

export const NOBODY = "No investor is left. Loosen a filter, or bring back someone you excluded.";

function Row({ title, items }) {
  return items.length > 0 && html`<div class="row"><span class="title">${title}</span>${items}</div>`;
}

/** Chips for the values that an input leaves out, each of which a click brings back. */
function leftOut(input) {
  return state.query.getAll(input.key).map((value) => html`
    <${Chip} key=${value} text=${labelOf(state.index, input.kind, value)} look="out" action="Bring back" home="results"
      onClick=${() => remove(input, value)} />`);
}

function Understood({ answer }) {
  const values = answer.understood.map(({ name, value }) => html`<span class="value">${labelOf(state.index, name, value)}</span>`);
  const inferred = answer.inferredTags.map((tag) => html`
    <${Chip} key=${tag} text=${tag} action="Remove" home="results" onClick=${() => add(IGNORED, tag)} />`);
  return html`
    <div id="understood">
      <${Row} title="From your pitch" items=${[...inferred, ...(state.query.has("pitch") ? leftOut(IGNORED) : [])]} />
      <${Row} title="Understood" items=${values} />
    </div>`;
}

function Notes({ answer: { caution, notes, unknownNames }, inputs }) {
  const fixes = unknownNames.map(({ kind, name, suggestions }) => {
    const holders = inputs.filter((input) => input.kind === kind);
    const buttons = suggestions.map((meant) => html`
      <button onClick=${() => swap(holders, name, meant)}>${kind === "investor" || kind === "company" ? meant : labelOf(state.index, kind, meant)}</button>`);
    return html`<${Row} title="Replace “${name}” with" items=${buttons} />`;
  });
  return (caution || notes.length > 0) && html`
    <div id="notes">${caution && html`<p><strong>${caution}</strong></p>`}${notes.map((note) => html`<p>${capitalized(note)}</p>`)}${fixes}</div>`;
}

function Key({ logOdds }) {
  return html`
    <p id="key">
      <span class="bar" /> raises an investor's score, and <span class="bar against" /> lowers it.
      ${logOdds && " One point more means about 2.7 times the share of cheques."}
    </p>`;
}

function Paper({ paper, answer }) {
  const rows = paper.investors.map(({ id, name }) => {
    const rank = answer.investors.findIndex((ours) => ours.id === id) + 1;
    return html`<li>${name} ${rank > 0 && html`<small>no. ${rank} below</small>`}</li>`;
  });
  return html`
    <section id="paper">
      <h3>The paper's model</h3>
      <p>
        firstcheck grew from a research paper by Xu, Zhang, Lü and Mariani. Its model follows the links from your tags to
        investors and their companies. It knows nothing of your stage, place or round, or of who is active now.
      </p>
      <ol>${rows}</ol>
    </section>`;
}

function Shortlist({ answer: { investors, terms, nextPageToken } }) {
  const largest = investors.flatMap((it) => it.termScores).reduce((most, part) => Math.max(most, Math.abs(part)), 0) || 1;
  const bars = state.query.has(BARS.key) && { terms, largest };
  return html`
    <ol id="shortlist">
      ${investors.map((investor, place) => html`<${Card} key=${investor.id} investor=${investor} place=${place} bars=${bars} />`)}
    </ol>
    ${investors.length === 0 && html`<p id="empty" class="panel">${NOBODY}</p>`}
    ${nextPageToken && investors.length < MAX_PAGE_SIZE && html`<button id="more" onClick=${showMore}>Show more</button>`}`;
}

function ForAnalysts({ query, answer, paper }) {
  return html`
    <details id="analysts" open=${query.has(BARS.key) || query.has(COMPARE.key) || undefined}>
      <summary>For analysts</summary>
      <div class="row views">
        <${Switch} input=${BARS} />
        ${paperModelOf(state.index) && html`<${Switch} input=${COMPARE} />`}
      </div>
      ${state.query.has(BARS.key) && html`<${Key} logOdds=${answer.logOdds} />`}
      ${paper && html`<${Paper} paper=${paper} answer=${answer} />`}
    </details>`;
}

function status({ busy, failure, shown }, wantsDescription) {
  if (busy) return "Loading…";
  if (failure && shown.query !== state.query) return "This list is from before your latest change.";
  if (wantsDescription) return "Describe your startup to make this list your own.";
  return `${counted(shown.answer.investors.length, "investor")}, best first`;
}

export function Results({ inputs }) {
  const { query, answer, whyNot } = state.shown;
  const isDescribed = inputs.some(({ key, section }) => section && query.has(key));
  const canDescribe = inputs.some(({ section }) => section === "startup");
  return html`
    <div class="top">
      <div>
        <h2>${isDescribed ? "Your shortlist" : "The most active investors"}</h2>
        <p role="status">${status(state, canDescribe && !isDescribed)}</p>
      </div>
      <div class="row actions">
        <button onClick=${copyLink}>${state.copied === location.href ? "Copied" : "Copy link"}</button>
        <button onClick=${download}>Download CSV</button>
      </div>
    </div>
    ${query.has("pitch") && html`<p class="printed">${query.get("pitch")}</p>`}
    <${Understood} answer=${answer} />
    ${(isDescribed || answer.unknownNames.length > 0) && html`<${Notes} answer=${answer} inputs=${inputs} />`}
    ${isDescribed && answer.investors.length > 0 && html`<${Outlook} answer=${answer} />`}
    <div class="folds panel">
      <${Comparables} comparables=${answer.comparables} />
      <${WhyNot} whyNot=${whyNot} answer=${answer} />
      <${ForAnalysts} ...${state.shown} />
    </div>
    <${Shortlist} answer=${answer} />
    <div id="excluded"><${Row} title="Excluded" items=${leftOut(EXCLUDED)} /></div>`;
}
