// Where the founder describes the startup, and narrows the list.

import { set } from "./actions.js";
import { html, isComposing } from "./html.js";
import { Picker } from "./picker.js";
import { state, update } from "./state.js";

function Pitch({ input }) {
  const { key, label, hint } = input;
  const commit = ({ target }) => {
    set(input, target.value.trim());
    update({ draft: null });
  };
  const onKeyDown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return;
    event.preventDefault();
    commit(event);
  };
  return html`
    <div class="field">
      <label for=${key}>${label}</label>
      <textarea id=${key} rows="4" maxlength="4000" placeholder=${hint} enterkeyhint="done"
        value=${state.draft?.key === key ? state.draft.text : (state.query.get(key) ?? "")}
        onInput=${({ target }) => update({ draft: { key, text: target.value } })}
        onKeyDown=${onKeyDown} onBlur=${commit} />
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

export function Form({ inputs }) {
  const within = (section) => inputs.filter((input) => input.section === section);
  // Each field has already counted, on losing the focus. On a phone, the list is out of sight.
  const onSubmit = (event) => {
    event.preventDefault();
    const results = document.getElementById("results");
    results.focus({ preventScroll: true });
    results.scrollIntoView();
  };
  return html`
    <form class="panel" aria-labelledby="form-title" onSubmit=${onSubmit}>
      <h2 id="form-title">Your startup</h2>
      <${Fields} inputs=${within("startup")} />
      <button class="primary">Find investors</button>
      <${Folded} title="Backers and competitors" inputs=${within("round")} />
      <${Folded} title="Narrow the list" inputs=${within("filters")} />
    </form>`;
}
