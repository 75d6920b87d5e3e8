// An investor, as a card in the list and in full. Every sentence about one is the server's.

import { closeInvestor, exclude, fetchProfile, openInvestor } from "./actions.js";
import { capitalized, counted, html, percent } from "./html.js";
import { labelOf } from "./inputs.js";
import { state } from "./state.js";

const WEB_ADDRESS = /^https?:\/\/\S+$/i;
const BARE_DOMAIN = /^([\p{L}\d-]+\.)+\p{L}{2,}(\/\S*)?$/u;

const stageName = (stage) => labelOf(state.index, "stage", stage);

/** A website is the data's text, so it becomes a link only if it can lead nowhere but the web. */
function Website({ text }) {
  const href = WEB_ADDRESS.test(text) ? text : BARE_DOMAIN.test(text) && `https://${text}`;
  if (!href) return html`<span>${text}</span>`;
  return html`<a href=${href} target="_blank" rel="noopener noreferrer">${text.replace(/^https?:\/\/(www\.)?|\/$/gi, "")}</a>`;
}

function Byline({ facts: { types, city, country, website } }) {
  const place = [...new Set([city, country])].filter(Boolean).join(", ");
  return html`
    <p class="byline">
      ${[capitalized(types.join(", ")), place].filter(Boolean).map((text) => html`<span>${text}</span>`)}
      ${website && html`<${Website} text=${website} />`}
    </p>`;
}

/** An investor's record and `more` rows, by their titles. Empty rows are left out. */
function Facts({ facts, more }) {
  const rows = { Activity: facts.activityText, "Usual round": facts.usualRoundText, Leads: facts.leadsText, States: facts.statedText, ...more };
  const filled = Object.entries(rows).filter(([, value]) => value.length);
  return html`<dl class="facts">${filled.map(([title, value]) => html`<dt>${title}</dt><dd>${value}</dd>`)}</dl>`;
}

/** Each term's part of a score. `largest` is the part that fills a bar, on every card alike. */
function Bars({ terms, parts, largest }) {
  const rows = terms.map(({ kind, name }, at) => {
    const size = Math.abs(parts[at]);
    return html`
      <span>${name ? labelOf(state.index, kind, name) : capitalized(kind)}</span>
      <span class="bar ${parts[at] < 0 ? "against" : ""}" style=${{ width: `${(100 * size) / largest}%` }} />
      <span class="number">${parts[at] < 0 ? "−" : "+"}${largest < 1 ? size.toPrecision(2) : size.toFixed(1)}</span>`;
  });
  return html`<div class="bars">${rows}</div>`;
}

export function Card({ investor, place, bars }) {
  const { name, facts, reasons, warning, mismatches, roleText, share, similarCompanies, termScores } = investor;
  const similar = similarCompanies.map(({ company, date }) => (date ? `${company} (${date.slice(0, 4)})` : company));
  const more = { "Most like you": similar.join(", "), Share: share === undefined ? "" : `${percent(share)} of known investors' cheques` };
  return html`
    <li class="card panel" tabindex="-1">
      <span class="rank">${place + 1}</span>
      <h3><button class="link" aria-haspopup="dialog" onClick=${() => openInvestor(investor)}>${name}</button></h3>
      <button class="plain" aria-label="Exclude ${name}" onClick=${() => exclude(investor, place)}>Exclude</button>
      <${Byline} facts=${facts} />
      <div class="evidence">
        ${[warning, ...mismatches].filter(Boolean).map((text) => html`<p class="warning">${text}</p>`)}
        ${roleText && html`<p class="role ${investor.role}">${roleText}</p>`}
        ${reasons.length > 0 && html`<ul class="reasons">${reasons.map((reason) => html`<li>${reason}</li>`)}</ul>`}
        <${Facts} facts=${facts} more=${more} />
        ${bars && html`<${Bars} parts=${termScores} ...${bars} />`}
      </div>
    </li>`;
}

function Profile({ profile }) {
  const { facts, coInvestors, portfolio, nextPageToken } = profile;
  const more = {
    Thesis: facts.thesis,
    "Usual tags": facts.usualTags.join(", "),
    "Usual stages": facts.usualStages.map(stageName).join(", "),
    "Usual places": facts.usualRegions.join("; "),
  };
  const partners = coInvestors.map((other) => html`
    <li><button onClick=${() => openInvestor(other)}>${other.name} <small>${counted(other.rounds, "round")}</small></button></li>`);
  const deals = portfolio.map(({ date, company, stage, tags, amount, region, led }) => html`
    <li>
      <div><strong>${company}</strong><small>${tags.join(", ")}</small><small>${region}</small></div>
      <div>${[stageName(stage), led && "led"].filter(Boolean).join(", ")}<small>${amount}</small><small>${date}</small></div>
    </li>`);
  return html`
    <${Byline} facts=${facts} />
    <${Facts} facts=${facts} more=${more} />
    ${partners.length > 0 && html`<h3>Co-investors</h3><ul class="row">${partners}</ul>`}
    <h3>Deals</h3>
    <ul class="deals">${deals}</ul>
    ${nextPageToken && html`<button onClick=${() => fetchProfile(profile)}>Show earlier deals</button>`}`;
}

export function InvestorDialog() {
  const { query, profile, index } = state;
  const isOpen = query.has("investor");
  const follow = (dialog) => {
    if (dialog && dialog.open !== isOpen) dialog[isOpen ? "showModal" : "close"]();
  };
  // Its content fills it, so a click on the dialog itself is a click on the backdrop.
  const onClick = ({ target, currentTarget }) => target === currentTarget && closeInvestor();
  return html`
    <dialog ref=${follow} aria-labelledby="investor-name" onClick=${onClick} onClose=${({ target }) => target.open || closeInvestor()}>
      ${isOpen && html`
        <div class="top">
          <h2 id="investor-name">${profile?.name ?? labelOf(index, "investor", query.get("investor"))}</h2>
          <button onClick=${closeInvestor}>Close</button>
        </div>
        <div id="record" class="body" tabindex="0" role="group" aria-label="Record">
          ${!profile && "Loading…"}
          ${profile?.facts && html`<${Profile} profile=${profile} />`}
          ${profile?.error && html`
            <p role="alert" class="warning">${capitalized(profile.error.message)}</p>
            <button onClick=${() => fetchProfile()}>Try again</button>`}
        </div>`}
    </dialog>`;
}
