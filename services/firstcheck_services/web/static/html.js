// Templates for Preact. Data only ever becomes text or a property, so a name cannot be markup.

import htm from "./vendor/htm-3.1.1.js";
import { h } from "./vendor/preact-11.3.0.js";

export { render } from "./vendor/preact-11.3.0.js";
export const html = htm.bind(h);

/** Whether a key belongs to an input method. Safari marks the last one only by its code. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

export function counted(number, one, many = `${one}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
}

export const percent = (share) =>
  share < 0.0001 ? "under 0.01%" : share.toLocaleString("en", { style: "percent", maximumSignificantDigits: 2 });

export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);
