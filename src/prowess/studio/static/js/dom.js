// Element helpers over Preact. Strings always become text nodes, never markup.

import { createElement, render } from "../vendor/preact/preact.js";

export { Component, createElement } from "../vendor/preact/preact.js";

/** Create an element, as in `h("button.primary", {onclick}, "Save")`. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const props = children[0]?.constructor === Object ? children.shift() : {};
  const className = [...classes, props.class].filter(Boolean).join(" ") || undefined;
  return createElement(tag, { ...props, class: className }, children);
}

let renderApp = () => null;
let isRedrawPending = false;

export function mountApp(renderFunction) {
  renderApp = renderFunction;
}

/** Render the page again after the current event. All state lives outside the view. */
export function redraw() {
  if (isRedrawPending) return;
  isRedrawPending = true;
  queueMicrotask(() => {
    isRedrawPending = false;
    render(renderApp(), document.body);
  });
}

/** Assign `changes` to `state`, and redraw. */
export function updateState(state, changes) {
  Object.assign(state, changes);
  redraw();
}

export const createSubmitHandler = (callback) => (event) => {
  event.preventDefault();
  callback();
};

const exactFormat = new Intl.NumberFormat("en", { maximumFractionDigits: 4 });
const roundedFormat = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const smallFormat = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
/** Format `value` exactly if it has few digits, as 1.125 does, or else rounded. Null is infinite. */
export function formatNumber(value) {
  if (value === null) return "∞";
  const isShort = Math.abs(value - Number(value.toFixed(4))) <= 1e-9 * Math.abs(value);
  return (isShort ? exactFormat : Math.abs(value) < 0.1 ? smallFormat : roundedFormat).format(
    value + 0,
  );
}
export const formatCount = (count, noun) =>
  `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
export const formatPercent = (amount, total) =>
  `${Math.max(0, Math.min(1, amount / total || 0)) * 100}%`;

export const renderCard = (title, ...children) => h("section.card", h("h2", title), ...children);
export const renderEmptyMessage = (text) => h("p.empty", text);
export const renderMeter = (amount, total, className = "") =>
  h(
    "span.meter",
    { class: className },
    h("span", { style: { width: formatPercent(amount, total) } }),
  );
export const renderField = (label, control, hint) =>
  h("label.field", h("span", label), control, hint && h("small", hint));

/** Render a select element. Each of `options` is a name or a [value, text] pair. */
export function renderSelect(options, value, onChange, attributes = {}) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  return h(
    "select",
    { ...attributes, value, onchange: (event) => onChange(event.target.value) },
    pairs.map(([key, text]) => h("option", { value: key }, text)),
  );
}

export const renderInput = (value, onInput, attributes = {}) =>
  h("input", {
    autocomplete: "off",
    spellcheck: false,
    ...attributes,
    value,
    oninput: (event) => onInput(event.target.value),
  });

const toast = { text: "", className: "", timer: null };
export function showToast(text, className = "") {
  clearTimeout(toast.timer);
  const timer = setTimeout(
    () => updateState(toast, { text: "" }),
    className === "bad" ? 12000 : 5000,
  );
  updateState(toast, { text, className, timer });
}
export const renderToast = () =>
  h(
    "div",
    { id: "toast", role: "alert" },
    toast.text && h("div.toast", { class: toast.className }, toast.text),
  );
