// Where the founder describes the startup, and narrows the list.

import { find, set } from "./actions.js";
import { html, isComposing } from "./html.js";
import { upToDate } from "./lists.js";
import { Picker, Problem } from "./picker.js";
import { state, update } from "./state.js";

const MAX_PITCH = 4000;

function Pitch({ input }) {
  const { key, label, hint } = input;
  const text = state.draft?.key === key ? state.draft.text : (state.query.get(key) ?? "");
  const cut = text.length >= MAX_PITCH && "a pitch may have 4,000 characters, and anything beyond them is cut";
  const commit = ({ target }) => {
    if (state.draft?.key !== key) return;
    set(input, target.value.trim());
    update({ draft: null });
  };
  const onKeyDown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return;
    event.preventDefault();
    commit(event);
    upToDate();
  };
  return html`
    <div class="field">
      <label for=${key}>${label}</label>
      <textarea id=${key} rows="4" maxlength=${MAX_PITCH} placeholder=${hint} enterkeyhint="done" value=${text}
        onInput=${({ target }) => update({ draft: { key, text: target.value } })}
        onKeyDown=${onKeyDown} onBlur=${commit} />
      <${Problem} id=${key} text=${state.shown?.refused[key] ?? cut} />
    </div>`;
}

export function Switch({ input }) {
  return html`
    <label class="switch">
      <input type="checkbox" checked=${state.query.has(input.key)} onChange=${({ target }) => set(input, target.checked && "1")} />
      ${input.label}
    </label>`;
}

function Menu({ input }) {
  const { key, label, choices, describe } = input;
  const value = state.query.get(key) ?? "";
  const offered = [...new Set([...choices, value])].filter(Boolean);
  return html`
    <div class="field">
      <label for=${key}>${label}</label>
      <select id=${key} value=${value} onChange=${({ target }) => set(input, target.value)}>
        <option value="">Any</option>
        ${offered.map((choice) => html`<option value=${choice}>${describe(choice)}</option>`)}
      </select>
      <${Problem} id=${key} text=${state.shown?.refused[key]} />
    </div>`;
}

const CONTROLS = { picker: Picker, pitch: Pitch, switch: Switch, menu: Menu };

function Fields({ inputs }) {
  const drawn = inputs.map((input) => html`<${CONTROLS[input.control ?? "picker"]} key=${input.key} input=${input} />`);
  return html`<div class="fields">${drawn}</div>`;
}

function Folded({ title, inputs }) {
  const inUse = inputs.filter(({ key }) => state.query.has(key)).length;
  return html`
    <details>
      <summary>${title} ${inUse > 0 && html`<span class="badge">${inUse} in use</span>`}</summary>
      <${Fields} inputs=${inputs} />
    </details>`;
}

/** What the data cannot do is said, so that a short form does not look broken. */
function Limits({ index, inputs }) {
  const lacks = [
    !inputs.some(({ field }) => field === "pitch") && "It does not say what its companies do, so it cannot match your sector.",
    !index.lastDate && "It has no dates, so it cannot tell who is active now.",
  ].filter(Boolean);
  const more = inputs.length ? ` It can use: ${inputs.map(({ label }) => label).join(", ")}.` : "";
  return lacks.length > 0 && html`
    <p id="limits">This data can rank investors by their deals, and by whom they invest with.${more} ${lacks.join(" ")}</p>`;
}

export function Form({ inputs }) {
  const within = (section) => inputs.filter((input) => input.section === section);
  const described = within("startup");
  return html`
    <form class="panel" aria-labelledby="form-title" onSubmit=${(event) => (event.preventDefault(), find())}>
      <h2 id="form-title">${described.length ? "Your startup" : "What this data can do"}</h2>
      <${Limits} index=${state.index} inputs=${described} />
      ${described.length > 0 && html`<${Fields} inputs=${described} /><button class="primary">Find investors</button>`}
      <${Folded} title="Backers and competitors" inputs=${within("round")} />
      <${Folded} title="Narrow the list" inputs=${within("filters")} />
    </form>`;
}
