// Around the list: how many to contact and whom first, companies like this one, and who is missing.

import { openInvestor } from "./actions.js";
import { capitalized, html, percent } from "./html.js";
import { WHY_NOT } from "./inputs.js";
import { Picker } from "./picker.js";

const CHART = { left: 34, right: 226, top: 8, bottom: 84 };
const ROLES = { lead: "Likely leads", follower: "Likely followers" };

/** How the shares add up down the ranking. Its length is on a log scale. */
function Chart({ shareOfFirst, halfListSize }) {
  const points = Object.entries({ ...shareOfFirst, [halfListSize]: shareOfFirst[halfListSize] ?? 0.5 });
  const longest = Math.max(points.at(-1)[0], 2);
  const { left, right, top, bottom } = CHART;
  const x = (names) => left + ((right - left) * Math.log(names)) / Math.log(longest);
  const y = (share) => bottom - (bottom - top) * share;
  const line = points.map(([names, share]) => `${x(names)},${y(share)}`).join(" ");
  const ticks = [1, 10, 100, 1000].filter((names) => names <= longest);
  const label = ticks.slice(1).map((names) => `the first ${names} write ${percent(shareOfFirst[names])}`).join(", ");
  return html`
    <svg id="shares" viewBox="0 0 244 114" role="img" aria-label="Of the known investors' cheques, ${label}">
      <polygon points="${left},${bottom} ${line} ${right},${bottom}" />
      <polyline points=${line} />
      <path d="M${left},${y(0.5)} H${x(halfListSize)} V${bottom}" />
      <circle cx=${x(halfListSize)} cy=${y(0.5)} r="3.5" />
      <text class="half" x=${x(halfListSize) - 5} y=${y(0.5) - 6} text-anchor="end">${halfListSize.toLocaleString("en")}</text>
      ${[0, 0.5, 1].map((share) => html`<text x=${left - 4} y=${y(share) + 3} text-anchor="end">${100 * share}%</text>`)}
      ${ticks.map((names) => html`<text x=${x(names)} y=${bottom + 13} text-anchor="middle">${names.toLocaleString("en")}</text>`)}
      <text x=${(left + right) / 2} y=${bottom + 27} text-anchor="middle">Share of cheques, by names from the top</text>
    </svg>`;
}

export function Outlook({ answer }) {
  const roles = Object.entries(ROLES).flatMap(([role, title]) => {
    const own = answer.investors.filter((investor) => investor.role === role).slice(0, 10);
    const names = own.map((investor) => html`<li><button class="name" onClick=${() => openInvestor(investor)}>${investor.name}</button></li>`);
    return own.length ? [html`<dt>${title}</dt><dd><ul>${names}</ul></dd>`] : [];
  });
  return (answer.outlook.length > 0 || roles.length > 0) && html`
    <section id="outlook" class="panel" aria-label="Your plan">
      <div>
        ${answer.outlook.length > 0 && html`<p>${answer.outlook.join(" ")}</p>`}
        ${roles.length > 0 && html`<dl id="roles" class="facts">${roles}</dl>`}
      </div>
      ${answer.outlook.length > 0 && html`<${Chart} ...${answer} />`}
    </section>`;
}

export function Comparables({ comparables }) {
  const items = comparables.map(({ company, description, tags, rounds }) => html`
    <li>
      <p><strong>${company}</strong> ${description || tags.join(", ")}</p>
      ${rounds.map(({ text }) => html`<small>${text}</small>`)}
    </li>`);
  return items.length > 0 && html`
    <details id="comparables">
      <summary>Companies like yours <small>${comparables.map(({ company }) => company).join(", ")}</small></summary>
      <ul>${items}</ul>
    </details>`;
}

/** `whyNot` is the answer for one investor alone, with no filter. */
function whyNotLines(whyNot, answer) {
  const [own] = whyNot.investors;
  if (!own) {
    // Its last note only says that its list is empty.
    const notes = whyNot.notes.slice(0, -1).filter((note) => !answer.notes.includes(note));
    return notes.length ? notes.map(capitalized) : ["You have named this investor as one who has said yes."];
  }
  const isListed = answer.investors.some(({ id }) => id === own.id);
  const isLeftOut = !isListed && (!answer.nextPageToken || answer.investors.some(({ rank }) => rank > own.rank));
  return [
    `${own.name} is no. ${own.rank.toLocaleString("en")} of the whole ranking${isListed ? ", and is on your list" : ""}.`,
    isLeftOut && "Your filters or exclusions leave it out.",
    own.heldBack,
    ...own.mismatches.map((mismatch) => `${mismatch}.`),
  ].filter(Boolean);
}

export function WhyNot({ whyNot, answer }) {
  return html`
    <details id="why-not" open=${Boolean(whyNot) || undefined}>
      <summary>Why not this investor?</summary>
      <${Picker} input=${WHY_NOT} />
      <p aria-live="polite">${whyNot && whyNotLines(whyNot, answer).join(" ")}</p>
    </details>`;
}
