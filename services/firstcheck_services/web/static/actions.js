// What the founder does, and the calls that follow from it.

import { call, setToken, spreadsheet } from "./api.js";
import { EXCLUDED, PAGE_SIZE, dropStale, referenceTo } from "./inputs.js";
import { refresh, upToDate } from "./lists.js";
import { newestOnly, state, update } from "./state.js";

const loadProfile = newestOnly();
let entering;

/** A box's text may take calls to make sense of. Whatever uses the list waits for that too. */
export const enter = (work) => (entering = Promise.allSettled([entering, work]));
const settled = async () => (await entering, upToDate());

export function signIn(token) {
  setToken(token);
  follow();
}

/** Edit the query and its URL. Tells whether that changed anything. */
function navigate(edit, { replace = false } = {}) {
  const query = new URLSearchParams(state.query);
  edit(query);
  dropStale(query, state.query);
  if (`${query}` === `${state.query}`) return false;
  history[replace ? "replaceState" : "pushState"](null, "", `?${query}`);
  update({ query, excluded: null });
  return true;
}

const change = async (edit, options) => (navigate(edit, options) ? refresh() : upToDate());
const folded = (text) => text.toLowerCase().replace(/\s+/g, " ");

/** Give an input some values. They replace its only one, or any that are the same but for their case. */
function put(query, { key, many }, values) {
  for (const value of values) {
    if (!many) query.set(key, value);
    else if (!query.has(key, value)) {
      for (const old of query.getAll(key)) if (folded(old) === folded(value)) query.delete(key, old);
      query.append(key, value);
    }
  }
}

export const add = (input, ...values) => change((query) => put(query, input, values));
export const remove = ({ key }, value) => change((query) => query.delete(key, value));
export const set = ({ key }, value) => change((query) => (value ? query.set(key, value) : query.delete(key)));

export const focus = (id) => document.getElementById(id).focus({ preventScroll: true });

/** On a phone, the list is out of sight. */
export function find() {
  focus("results");
  document.getElementById("results").scrollIntoView();
  settled();
}

export function swap(inputs, mistaken, meant) {
  focus("results");
  return change((query) => {
    for (const input of inputs.filter(({ key }) => query.has(key, mistaken))) {
      query.delete(input.key, mistaken);
      put(query, input, [meant]);
    }
  });
}

/** Focus moves to a card when the button that had it has gone, or has moved far away. */
function focusCard(place) {
  const cards = document.querySelectorAll("#shortlist > li");
  (cards[Math.min(place, cards.length - 1)] ?? document.querySelector("#results")).focus({ preventScroll: true });
}

export async function exclude(investor, place) {
  await add(EXCLUDED, referenceTo(investor));
  update({ excluded: { investor, place } });
  focusCard(place);
}

export async function undoExclusion() {
  const { investor, place } = state.excluded;
  await remove(EXCLUDED, referenceTo(investor));
  focusCard(place);
}

export async function showMore() {
  const count = state.shown.answer.investors.length;
  navigate((query) => query.set("top", count + PAGE_SIZE), { replace: true });
  await refresh();
  if (!state.failure) focusCard(count);
}

/** Fetch the open investor, or the deals before those of its `earlier` record. */
export function fetchProfile(earlier) {
  const name = state.query.get("investor");
  if (!earlier) update({ profile: null });
  return loadProfile(async () => {
    try {
      const page = await call("GetInvestor", { name, pageToken: earlier?.nextPageToken });
      return { profile: { ...page, portfolio: [...(earlier?.portfolio ?? []), ...page.portfolio] } };
    } catch (error) {
      return error.code === "UNAUTHENTICATED" ? { failure: { error } } : { profile: { ...earlier, error } };
    }
  });
}

/** An open investor is one step in the history, however many co-investors follow, so Back closes it. */
export function openInvestor(investor) {
  navigate((query) => query.set("investor", referenceTo(investor)), { replace: state.query.has("investor") });
  fetchProfile();
  focus("record");
}

export function closeInvestor() {
  const closed = navigate((query) => query.delete("investor"), { replace: true });
  if (closed) history.back();
}

export async function download() {
  if (!(await settled())) return;
  try {
    const href = URL.createObjectURL(await spreadsheet(state.shown.request));
    Object.assign(document.createElement("a"), { href, download: "shortlist.csv" }).click();
    URL.revokeObjectURL(href);
  } catch (error) {
    update({ failure: { error, retry: download } });
  }
}

export async function copyLink() {
  await entering;
  try {
    await navigator.clipboard.writeText(location.href);
    update({ copied: location.href });
  } catch {
    prompt("Copy this link:", location.href); // Browsers keep the clipboard from plain HTTP.
  }
}

/** Show what the URL says. */
export function follow() {
  update({ query: new URLSearchParams(location.search), draft: null, excluded: null });
  if (state.query.has("investor")) fetchProfile();
  refresh();
}

/** A link to an investor gets its list put under it in the history, for Close and Back to land on. */
export function start() {
  const investor = state.query.get("investor");
  if (investor !== null && performance.getEntriesByType("navigation")[0].type === "navigate") {
    navigate((query) => query.delete("investor"), { replace: true });
    navigate((query) => query.set("investor", investor));
  }
  addEventListener("popstate", follow);
  follow();
}
