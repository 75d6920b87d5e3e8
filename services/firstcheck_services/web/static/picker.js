// The tag box: a combobox that completes from the index.

import { call } from "./api.js";
import { element } from "./views.js";

export function tagPicker(input, list, { chosen, pick }) {
  let tags = [];
  let active = -1;
  let asked = 0;

  function show(found, at = -1) {
    [tags, active] = [found, at];
    list.replaceChildren(...tags.map(({ name, companies }, index) =>
      element("li", { id: `option-${index}`, role: "option", ariaSelected: `${index === at}`, onclick: () => choose(name) },
        element("span", {}, name),
        element("span", { className: "quiet" }, companies.toLocaleString("en")))));
    list.hidden = !tags.length;
    input.ariaExpanded = `${!list.hidden}`;
    input.setAttribute("aria-activedescendant", at < 0 ? "" : `option-${at}`);
  }

  function close() {
    asked += 1;
    show([]);
  }

  function choose(name) {
    input.value = "";
    close();
    if (name) pick(name);
  }

  async function complete() {
    const mine = ++asked;
    show(tags);
    // Without completions, typing still works, and the shortlist reports what is wrong.
    const found = await call("ListTags", { prefix: input.value, pageSize: 8 + chosen().length }).catch(() => ({ tags: [] }));
    if (mine === asked) show(found.tags.filter(({ name }) => !chosen().includes(name)).slice(0, 8));
  }

  input.oninput = input.onclick = complete;
  input.onblur = close;
  list.onmousedown = (event) => event.preventDefault();
  input.onkeydown = (event) => {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && tags.length) show(tags, (Math.max(active, step < 0 ? 0 : -1) + step + tags.length) % tags.length);
    else if (step) complete();
    else if (event.key === "Enter") choose(tags[active]?.name ?? input.value.trim());
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  };
}
