// The whole page, drawn from the state.

import { signIn, start, undoExclusion } from "./actions.js";
import { hasToken } from "./api.js";
import { Form } from "./form.js";
import { capitalized, counted, html, render } from "./html.js";
import { inputsOf } from "./inputs.js";
import { InvestorDialog } from "./investor.js";
import { NOBODY, Results } from "./results.js";
import { drawWith } from "./state.js";

const DAY_MS = 86_400_000;

const takeFocus = (box) => box?.focus();

function SignIn({ isRefused }) {
  const onSubmit = (event) => {
    event.preventDefault();
    signIn(event.target.token.value);
  };
  return html`
    <form id="sign-in" class="panel" onSubmit=${onSubmit}>
      <div class="field">
        <label for="token">This server needs an access token</label>
        <input id="token" type="password" autocomplete="off" required ref=${takeFocus} />
      </div>
      ${isRefused && html`<p role="alert" class="warning">That token was refused.</p>`}
      <button class="primary">${hasToken() ? "Try again" : "Continue"}</button>
    </form>`;
}

/** It floats over the page, so that it is seen at any scroll, and the list stays where it is. */
function Banner({ failure, excluded, shown, busy }) {
  if (failure) {
    const { error, retry } = failure;
    return html`
      <div id="failure" class="banner" role="alert">
        <p>${capitalized(error.message)}</p>${retry && html`<button onClick=${() => retry()}>Try again</button>`}
      </div>`;
  }
  const isEmpty = !busy && shown?.answer.investors.length === 0;
  return (excluded || isEmpty) && html`
    <div id="notice" class="banner" role="log">
      <p>${excluded ? `Excluded ${excluded.investor.name}.` : NOBODY}</p>${excluded && html`<button onClick=${undoExclusion}>Undo</button>`}
    </div>`;
}

function freshness({ events, investors, lastDate, builtAt }) {
  const size = `Based on ${counted(events, "deal")} by ${counted(investors, "investor")}`;
  const built = `Index built on ${builtAt.slice(0, 10)}.`;
  if (!lastDate) return `${size}, without dates. ${built}`;
  const days = Math.floor((Date.now() - Date.parse(lastDate)) / DAY_MS);
  const [amount, unit] = days < 60 ? [days, "day"] : days < 730 ? [days / 30.4, "month"] : [days / 365.25, "year"];
  const ago = new Intl.RelativeTimeFormat("en", { numeric: "auto" }).format(-Math.floor(amount), unit);
  return `${size}. The latest is from ${lastDate}, ${ago}. ${built}`;
}

function Main(state) {
  const { index, query, shown, busy, failure } = state;
  if (failure?.error.code === "UNAUTHENTICATED") return html`<${SignIn} isRefused=${hasToken() && !busy} />`;
  const inputs = index && inputsOf(index, query);
  return html`
    ${index && html`
      <${Form} inputs=${inputs} />
      <section id="results" aria-label="Results" aria-busy=${busy} tabindex="-1">${shown && html`<${Results} inputs=${inputs} />`}</section>
      <${InvestorDialog} />`}
    ${!index && busy && html`<p role="status">Loading…</p>`}
    <${Banner} ...${state} />`;
}

function Page(state) {
  return html`
    <header>
      <p class="brand">firstcheck</p>
      <h1>Find the investors to approach first</h1>
      <p>Ranked from their past deals, with the reasons for each.</p>
    </header>
    <main><${Main} ...${state} /></main>
    <footer>${state.index && freshness(state.index)}</footer>`;
}

/** The second half of a double click would land on whatever the first half brought under the pointer. */
function dropSecondClick(event) {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("click", dropSecondClick, { capture: true });
drawWith((state) => render(html`<${Page} ...${state} />`, document.getElementById("page")));
start();
