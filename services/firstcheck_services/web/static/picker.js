// A box that completes from the index, and that also takes whatever is typed.

import { add, enter, focus, remove, set } from "./actions.js";
import { call } from "./api.js";
import { capitalized, counted, html, isComposing } from "./html.js";
import { labelOf, referenceTo } from "./inputs.js";
import { refresh } from "./lists.js";
import { newestOnly, state, update } from "./state.js";

const SHORT_LIST = 30;
const LEAST_ROOM_PX = 150;
const loadOptions = newestOnly();

async function optionsFor({ kind, listed = [], unit = ["deal"], freeText }, text) {
  if (freeText && text) return [];
  const { matches, indexVersion } = await call("Search", { kind, text });
  if (indexVersion !== state.index.indexVersion) refresh();
  // Few enough values are shown whole, in their natural order.
  else if (!text && listed.length && listed.length <= SHORT_LIST) return listed;
  return matches.map((match) => ({
    value: match.id ? referenceTo(match) : match.reference,
    label: match.id ? match.reference : labelOf(state.index, kind, match.name),
    count: counted(match.count, ...unit),
  }));
}

/** Open the options. `text` is null until something is typed. */
async function complete(input, text) {
  const options = state.draft?.key === input.key ? state.draft.options : [];
  update({ draft: { key: input.key, text, options, active: -1, busy: true } });
  await loadOptions(async () => {
    // Without options typing still works, and the list reports what is wrong.
    const found = await optionsFor(input, text?.trim() ?? "").catch(() => []);
    if (state.draft?.key !== input.key || !state.draft.busy) return {};
    const offered = found.filter(({ value }) => !(input.many && state.query.has(input.key, value)));
    return { draft: { ...state.draft, options: offered, active: -1, busy: false } };
  });
  document.getElementById(`${input.key}-options`)?.scrollIntoView({ block: "nearest" });
}

function choose(input, ...values) {
  update({ draft: null });
  if (input.many) add(input, ...values);
  else set(input, values[0]);
}

const spells = (text, name) => name.toLowerCase() === text.toLowerCase();

/** The names in a list as people paste it. A comma parts them too, unless it is in a known name. */
async function namesIn(text, kind) {
  const isKnown = (name) => call("Search", { kind, text: name }).then(
    ({ matches }) => matches.some((match) => spells(name, match.name)),
    () => false,
  );
  const names = [];
  for (const line of text.split(/[\r\n\t;；]/)) {
    const parts = line.split(/[,，、]/).map((part) => part.trim()).filter(Boolean);
    const joins = await Promise.all(parts.map((part, at) => at > 0 && isKnown(`${parts[at - 1]}, ${part}`)));
    parts.forEach((part, at) => names.push(joins[at] ? `${names.pop()}, ${part}` : part));
  }
  return names;
}

function addList(input, text) {
  update({ draft: null });
  enter(namesIn(text, input.kind).then((names) => add(input, ...names)));
}

/** The marked option counts, or else the one that the text spells, or else the text as it stands. */
function commit(input) {
  if (state.draft?.key !== input.key) return;
  const { options, active } = state.draft;
  if (active >= 0) return choose(input, options[active].value);
  if (state.draft.text === null) return update({ draft: null });
  const text = state.draft.text.trim();
  const spelled = options.filter(({ label }) => spells(text, label));
  if (spelled.length === 1) choose(input, spelled[0].value);
  else if (input.many) addList(input, text);
  else choose(input, text);
}

/** A box of one line would run the lines of a list together. */
function onPaste(event, input) {
  const text = event.clipboardData.getData("text");
  if (!input.many || !/[\n\t]/.test(text.trim())) return;
  event.preventDefault();
  addList(input, text);
}

/** Options stop short of the button under them, or else open upwards. */
function keepClear(list) {
  const button = list && !list.hidden && list.closest(".fields")?.nextElementSibling;
  const room = button ? button.getBoundingClientRect().top - list.parentNode.getBoundingClientRect().bottom - 8 : 999;
  list?.classList.toggle("upwards", room < LEAST_ROOM_PX);
  list?.style.setProperty("--room", `${room < LEAST_ROOM_PX ? 999 : room}px`);
}

function onKey(event, input, draft) {
  if (isComposing(event)) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const { options = [], active = -1, text = null } = draft ?? {};
  if (step && options.length) {
    const next = active < 0 && step < 0 ? -1 : active + step;
    update({ draft: { ...draft, active: (next + options.length) % options.length } });
    document.querySelector("[role=option][aria-selected=true]").scrollIntoView({ block: "nearest" });
  } else if (step) complete(input, text);
  else if (event.key === "Enter") commit(input);
  else if (event.key === "Escape") update({ draft: draft && { ...draft, options: [], active: -1, busy: false } });
  else return;
  event.preventDefault();
}

/** A value that a click takes back. Focus then goes to the element with the id `home`. */
export function Chip({ text, action, home, onClick, look = "" }) {
  const click = () => {
    focus(home);
    onClick();
  };
  return html`<button type="button" class="chip ${look}" aria-label="${action} ${text}" onClick=${click}>${text}</button>`;
}

/** What is wrong with an input, under its box. */
export function Problem({ id, text }) {
  return text && html`<p id="${id}-problem" class="problem" role="alert">${capitalized(text)}</p>`;
}

export function Picker({ input }) {
  const { key, kind, many, label, hint } = input;
  const draft = state.draft?.key === key ? state.draft : null;
  const { options = [], active = -1 } = draft ?? {};
  const values = state.query.getAll(key);
  const named = (value) => labelOf(state.index, kind, value);
  const isUnknown = (value) => state.shown?.answer.unknownNames.some((it) => it.kind === kind && it.name === value);
  const unknown = values.filter(isUnknown);
  const problem = state.shown?.refused[key] ?? (unknown.length > 0 && `unknown or ambiguous, so not used: ${unknown.slice(0, 5).map(named).join(", ")}`);
  // Leaving for another window is no reason to take half a word.
  const onBlur = ({ target }) => target === document.activeElement || commit(input);
  return html`
    <div class="field">
      <label for=${key}>${label}</label>
      <div class="box">
        ${many && values.map((value) => html`
          <${Chip} key=${value} text=${named(value)} action="Remove" home=${key}
            look=${isUnknown(value) ? "unknown" : ""} onClick=${() => remove(input, value)} />`)}
        <input id=${key} key="text" role="combobox" autocomplete="off" maxlength=${many ? null : 300} enterkeyhint="done"
          aria-invalid=${Boolean(problem)} aria-describedby=${problem ? `${key}-problem` : null}
          placeholder=${many && values.length ? "Add" : hint}
          value=${draft?.text ?? (many ? "" : named(values[0] ?? ""))}
          aria-autocomplete="list" aria-controls="${key}-options" aria-expanded=${options.length > 0}
          aria-activedescendant=${active < 0 ? null : `${key}-option-${active}`}
          onClick=${({ target }) => draft || (target.select(), complete(input, null))}
          onInput=${({ target }) => complete(input, target.value)}
          onKeyDown=${(event) => onKey(event, input, draft)} onPaste=${(event) => onPaste(event, input)} onBlur=${onBlur} />
      </div>
      <ul id="${key}-options" role="listbox" aria-label="Matches" tabindex="-1" hidden=${!options.length} aria-busy=${draft?.busy}
        ref=${(list) => keepClear(list)} onMouseDown=${(event) => event.preventDefault()}>
        ${options.map((option, at) => html`
          <li id="${key}-option-${at}" role="option" aria-selected=${at === active} onClick=${() => choose(input, option.value)}>
            <span>${option.label}</span> <small>${option.count}</small>
          </li>`)}
      </ul>
      <${Problem} id=${key} text=${problem} />
    </div>`;
}
