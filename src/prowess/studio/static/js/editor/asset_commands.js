// The commands on one asset: edit, duplicate, rename and delete.

import { createSubmitHandler, h, renderInput, showToast, updateState } from "../dom.js";
import { buildRouteUrl, callApi, isEditable } from "../store.js";

const LABELS = { duplicate: "Duplicate", rename: "Rename", delete: "Delete" };
const state = { assetUrl: "", operation: null, newName: "", error: "", isBusy: false };

function focusElement(element) {
  element?.focus();
  element?.select?.();
}

async function runOperation(kind, name) {
  const { operation, newName } = state;
  if (state.isBusy) return;
  updateState(state, { isBusy: true, error: "" });
  try {
    const result = await callApi("edit/write", { operation, kind, name, new_name: newName });
    const route = operation === "delete" ? [] : [kind, result.name];
    location.hash = buildRouteUrl("catalog", ...route);
    showToast(`${LABELS[operation]}d ${name} in ${result.files.join(", ")}.`, "good");
    state.operation = null;
  } catch (error) {
    state.error = error.message;
  }
  updateState(state, { isBusy: false });
}

function renderPrompt(kind, name) {
  const { operation } = state;
  const cancel = () => updateState(state, { operation: null });
  const onkeydown = (event) => {
    if (event.key === "Escape") cancel();
  };
  const isDeletion = operation === "delete";
  return [
    h(
      "form.row.wrap",
      { onsubmit: createSubmitHandler(() => runOperation(kind, name)), onkeydown },
      isDeletion
        ? h("span", `Delete ${name}? You can undo this.`)
        : renderInput(state.newName, (newName) => updateState(state, { newName }), {
            class: "grow",
            "aria-label": "New name",
            required: true,
            ref: focusElement,
          }),
      h(
        "button.primary",
        { disabled: state.isBusy, ref: isDeletion ? focusElement : null },
        LABELS[operation],
      ),
      h("button", { type: "button", onclick: cancel }, "Cancel"),
    ),
    state.error && h("p.field-problem.error", state.error),
  ];
}

export function renderAssetCommands(kind, name) {
  if (!isEditable(kind)) return null;
  const assetUrl = buildRouteUrl("edit", kind, name);
  if (state.operation && state.assetUrl === assetUrl) return renderPrompt(kind, name);
  const startOperation = (operation) =>
    updateState(state, {
      assetUrl,
      operation,
      error: "",
      newName: operation === "duplicate" ? `${name}Copy` : name,
    });
  return h(
    "div.row.wrap",
    h("a.button.primary", { href: assetUrl }, "Edit"),
    Object.entries(LABELS).map(([operation, label]) =>
      h("button", { onclick: () => startOperation(operation) }, label),
    ),
  );
}
