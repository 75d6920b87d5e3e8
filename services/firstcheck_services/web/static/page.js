// The page's state is its URL, so a link restores it and Back undoes a change.

import { call, setToken } from "./api.js";
import { downloadCsv } from "./download.js";
import { tagPicker } from "./picker.js";
import { button, cards, counted, element, freshness, portfolio } from "./views.js";

const $ = (selector) => document.querySelector(selector);
const state = () => new URLSearchParams(location.search);
let index;
let shortlist;
let drawn = 0;
let opened = 0;

function change(edit) {
  const next = state();
  edit(next);
  history.pushState(null, "", `?${next}`);
  return draw();
}

const add = (key, value) => change((next) => next.has(key, value) || next.append(key, value));
const set = (key, value) => change((next) => (value ? next.set(key, value) : next.delete(key)));
const paperModel = () => index.models.slice(1).find((model) => /^probs-cit-w(:|$)/.test(model));

function drawChoices(now) {
  for (const [key, names] of [["stage", index.stages], ["region", index.regions]]) {
    const value = now.get(key) ?? "";
    const offered = [...new Set([...names, value])].filter(Boolean);
    $(`#${key}`).replaceChildren(new Option("Any", ""), ...offered.map((name) => new Option(name, name)));
    $(`#${key}`).value = value;
    $(`#${key}`).parentElement.hidden = !offered.length;
  }
  const chip = (key, name, text, ariaLabel, className) => {
    const remove = () => change((next) => next.delete(key, name)).then(() => $("#status").focus());
    return element("li", {}, button(`${text} ×`, remove, { ariaLabel, className }));
  };
  $("#chips").replaceChildren(
    ...now.getAll("tag").map((name) => chip("tag", name, name, `Remove ${name}`, "")),
    ...now.getAll("exclude").map((name) => chip("exclude", name, `Without ${name}`, `Bring back ${name}`, "excluded")));
  $("#compare").checked = now.has("compare");
  $("#comparison").hidden = !paperModel();
  $("#freshness").textContent = freshness(index);
}

function notices({ unknownNames, noKnownTag }) {
  const unknown = unknownNames.map(({ kind, name, suggestions }) => {
    const key = kind === "investor" ? "exclude" : kind;
    const swap = (other) => change((next) => (next.delete(key, name), next.append(key, other)));
    return element("p", {},
      `The data has no ${kind} “${name}”, so it was ignored.${suggestions.length ? " Did you mean:" : ""}`,
      ...suggestions.map((other) => button(other, () => swap(other))));
  });
  return noKnownTag ? [...unknown, element("p", {}, "Without a known tag, this list is not about what you do.")] : unknown;
}

function drawAnswers(ours, theirs) {
  shortlist = ours;
  const exclude = (name) => add("exclude", name).then(() => $("#status").focus());
  $("#shortlist").replaceChildren(...(ours ? cards(ours, { open: openInvestor, exclude }) : []));
  $("#notices").replaceChildren(...(ours ? notices(ours) : []));
  $("#tools").hidden = !ours?.investors.length;
  $("#more").hidden = !ours?.nextPageToken || ours.investors.length >= 1000;
  $("#paper").hidden = !theirs;
  $("#paper ol").replaceChildren(...(theirs?.investors ?? []).map(({ name }) => {
    const rank = ours.investors.findIndex((found) => found.name === name) + 1;
    return element("li", {}, name, rank && element("span", { className: "quiet" }, ` (ours: ${rank})`));
  }));
}

async function draw() {
  const mine = ++drawn;
  const now = state();
  $("#error").hidden = true;
  $("#results").ariaBusy = "true";
  $("#status").textContent = "Loading…";
  $("#share").textContent = "Copy link";
  try {
    index ??= await call("GetIndex");
    if (mine !== drawn) return;
    [$("#login").hidden, $("#query").hidden] = [true, false];
    drawChoices(now);
    const request = {
      tags: now.getAll("tag"),
      stage: now.get("stage"),
      region: now.get("region"),
      excludeInvestors: now.getAll("exclude"),
      pageSize: Number(now.get("top")) || 10,
    };
    const asked = request.tags.length || request.stage || request.region;
    const [ours, theirs] = await Promise.all([
      asked && call("Recommend", { ...request, explain: true }),
      asked && now.has("compare") && paperModel() && call("Recommend", { ...request, model: paperModel() }),
    ]);
    if (ours && ours.indexVersion !== index.indexVersion) index = await call("GetIndex");
    if (mine !== drawn) return;
    $("#freshness").textContent = freshness(index);
    drawAnswers(ours || null, theirs || null);
    $("#status").textContent = !ours ? "Add a tag or two to see a shortlist."
      : ours.investors.length ? `${counted(ours.investors.length, "investor")}, best first. Bars show why.`
      : "No investor is left. Bring an excluded one back.";
  } catch (error) {
    if (mine !== drawn) return;
    drawAnswers(null, null);
    $("#status").textContent = "";
    $("#login").hidden = error.code !== "UNAUTHENTICATED";
    $("#error").hidden = !$("#login").hidden && !$("#token").value;
    $("#error p").textContent = error.message;
  }
  $("#results").ariaBusy = "false";
}

async function openInvestor(name, earlier) {
  const mine = ++opened;
  const body = $("#investor > div");
  if (!earlier) {
    $("#investor-name").textContent = name;
    body.replaceChildren("Loading…");
    $("#investor").showModal();
  }
  try {
    const page = await call("GetInvestor", { name, pageToken: earlier?.nextPageToken });
    if (mine !== opened) return;
    page.portfolio.unshift(...(earlier?.portfolio ?? []));
    body.replaceChildren(...portfolio(page));
    if (page.nextPageToken) body.append(button("Show earlier deals", () => openInvestor(name, page)));
  } catch (error) {
    if (mine === opened) body.replaceChildren(element("p", { role: "alert" }, error.message));
  }
}

tagPicker($("#tag"), $("#options"), { chosen: () => state().getAll("tag"), pick: (name) => add("tag", name) });
$("#stage").onchange = $("#region").onchange = ({ target }) => set(target.id, target.value);
$("#compare").onchange = ({ target }) => set("compare", target.checked && "1");
$("#more").onclick = () => set("top", Math.min(shortlist.investors.length + 10, 1000));
$("#download").onclick = () => downloadCsv(shortlist);
$("#share").onclick = async () => {
  try {
    await navigator.clipboard.writeText(location.href);
    $("#share").textContent = "Copied";
  } catch {
    prompt("Copy this link:", location.href); // Browsers keep the clipboard from plain HTTP.
  }
};
$("#query").onsubmit = (event) => event.preventDefault();
$("#login").onsubmit = (event) => {
  event.preventDefault();
  setToken($("#token").value);
  draw();
};
$("#retry").onclick = window.onpopstate = draw;
draw();
