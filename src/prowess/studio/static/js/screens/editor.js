// The editor screen: the form of one asset, with a live bake and the lines that a save would write.

import {
  formatCount,
  h,
  redraw,
  renderCard,
  renderEmptyMessage,
  renderField,
  renderInput,
  renderSelect,
  showToast,
  updateState,
} from "../dom.js";
import { renderProblem } from "../components/problems.js";
import { renderTimelineEditor } from "../editor/drag_editors.js";
import { createInitialValue, renderValue } from "../editor/schema_form.js";
import {
  buildRouteUrl,
  callApi,
  getAssetNames,
  isEditable,
  KIND_LABELS,
  renderKindBadge,
  store,
} from "../store.js";

const PREVIEW_DELAY_MS = 120;
// `draft` is the body of an edit request. `saved` is the asset as its file defines it.
const state = {
  kind: null,
  name: null,
  draft: null,
  saved: null,
  preview: null,
  error: null,
  length: 0,
  isChecking: false,
  isSaving: false,
};
let previewTimer = null;
let isPreviewInFlight = false;

const getDraftPrefix = () => `draft ${store.catalog.path} `;
const getDraftKey = () => getDraftPrefix() + JSON.stringify([state.kind, state.name]);
const isSameValue = (first, second) => JSON.stringify(first) === JSON.stringify(second);
const isNew = () => state.name === null;
const isModified = () =>
  !isSameValue(state.draft.value, state.draft.base) || (isNew() && state.draft.name !== "");

function createDraft() {
  const { kind, name, saved } = state;
  const value = isNew() ? createInitialValue(store.schema.kinds[kind]) : (saved.value ?? {});
  const operation = isNew() ? "create" : "update";
  return {
    operation,
    kind,
    name: name ?? "",
    value,
    base: value,
    file: saved.file,
    actor: "",
    level: 1,
  };
}

function updateDraft(changes) {
  state.draft = { ...state.draft, ...changes };
  if (isModified()) localStorage.setItem(getDraftKey(), JSON.stringify(state.draft));
  else localStorage.removeItem(getDraftKey());
  clearTimeout(previewTimer);
  previewTimer = setTimeout(loadPreview, PREVIEW_DELAY_MS);
  updateState(state, { isChecking: true });
}

/** Bake the draft. A bake cannot be cancelled, so at most one is in flight. */
async function loadPreview() {
  const { draft } = state;
  if (isPreviewInFlight || !draft || state.isSaving) return;
  isPreviewInFlight = true;
  const result = await callApi("edit/preview", draft).then(
    (preview) => ({ preview, error: null }),
    (error) => ({ preview: null, error }),
  );
  isPreviewInFlight = false;
  if (draft !== state.draft) return loadPreview();
  updateState(state, {
    ...result,
    isChecking: false,
    length: result.preview?.timeline?.length ?? state.length,
  });
}

async function saveDraft() {
  const { draft, kind } = state;
  if (state.isSaving || !draft || !isModified()) return;
  const draftKey = getDraftKey();
  updateState(state, { isSaving: true });
  try {
    const { files, name, value } = await callApi("edit/write", draft);
    localStorage.removeItem(draftKey);
    showToast(`Saved ${name} to ${files.join(" and ")}.`, "good");
    if (draftKey === getDraftKey() && isNew()) {
      state.draft = null;
      location.replace(buildRouteUrl("edit", kind, name));
    } else if (draftKey === getDraftKey()) {
      // What was typed during the save stays in the draft.
      updateDraft({ base: value, value: draft === state.draft ? value : state.draft.value });
    }
  } catch (error) {
    Object.assign(state, { error, isChecking: false });
  }
  updateState(state, { isSaving: false });
}

function requestFocus(path) {
  const prefix = JSON.stringify(path).slice(0, -1);
  const isWithinPath = ({ dataset }) =>
    [`${prefix}]`, `${prefix},`].some((start) => dataset.path.startsWith(start));
  // This runs after the redraw, which is queued first.
  queueMicrotask(() => [...document.querySelectorAll("[data-path]")].find(isWithinPath)?.focus());
}

function getProblems(path) {
  const { field_errors: fieldErrors = [], problems = [] } = state.preview ?? {};
  return [
    ...fieldErrors.map(([errorPath, text]) => ({ path: errorPath, text, severity: "error" })),
    ...problems.map((problem) => ({
      ...problem,
      text: `${problem.cause.replace(/^.*?: /, "")}. ${problem.remedy}`,
    })),
  ].filter((problem) => isSameValue(problem.path, path));
}

function getStatus() {
  const { preview, error } = state;
  if (state.isSaving || state.isChecking) return ["", state.isSaving ? "Saving" : "Checking"];
  if (error) return ["bad", error.isConflict ? "Conflict" : "Cannot be saved"];
  if (preview.field_errors.length) return ["bad", "Incomplete or invalid"];
  if (!preview.bakes) return ["bad", preview.can_write ? "Other errors remain" : "Does not bake"];
  if (preview.problems.some(({ code }) => code === "missing-value"))
    return ["warn", "Lacks a caller value"];
  return preview.problems.length
    ? ["warn", `Bakes, with ${formatCount(preview.problems.length, "note")}`]
    : ["good", "Bakes"];
}

function renderDiff([file, lines]) {
  const renderLine = (line) =>
    h("span", { class: { "+": "added", "-": "removed" }[line[0]] }, line[0] === "@" ? "⋯" : line);
  return h("div", h("code", file), h("pre.diff", lines.map(renderLine)));
}

function renderPreview() {
  const { preview, error, saved, kind, name, draft } = state;
  const [statusClass, statusText] = getStatus();
  const canSave =
    isModified() &&
    !state.isSaving &&
    (state.isChecking || (!error?.isConflict && preview?.can_write));
  const actorKind = kind === "actors" ? name : null;
  return h(
    "aside.preview",
    renderCard(
      ["Preview", h("span.pill", { class: statusClass, id: "edit-status" }, statusText)],
      preview?.summary && h("p.summary", preview.summary),
      error && h("p.field-problem.error", error.message),
      preview?.problems.filter(({ path }) => !path).map((problem) => renderProblem(problem)),
      h(
        "div.row.wrap",
        h("button.primary", { disabled: !canSave, title: "Ctrl+S", onclick: saveDraft }, "Save"),
        error?.isConflict &&
          saved.value &&
          h("button", { onclick: () => updateDraft({ base: saved.value }) }, "Keep my version"),
        h(
          "button",
          {
            disabled: !isModified() && isSameValue(draft.base, createDraft().base),
            onclick: () => updateDraft(createDraft()),
          },
          "Discard changes",
        ),
        actorKind &&
          h(
            "a.button",
            { href: buildRouteUrl("sandbox", "spawn", actorKind) },
            "Spawn in the sandbox",
          ),
      ),
      Object.entries(preview?.diffs ?? {}).map(renderDiff),
    ),
  );
}

function renderCreationFields() {
  const { draft, kind } = state;
  return renderCard(
    "Name and file",
    h(
      "div.fields",
      renderField(
        "Name",
        renderInput(draft.name, (name) => updateDraft({ name })),
      ),
      renderField(
        "File",
        renderInput(draft.file, (file) => updateDraft({ file }), { list: "files" }),
      ),
      kind === "abilities" &&
        renderField(
          "Give it to",
          renderSelect([["", "Nobody"], ...getAssetNames("actors")], draft.actor, (actor) =>
            updateDraft({ actor }),
          ),
        ),
      draft.actor &&
        renderField(
          "At level",
          h("input", {
            type: "number",
            min: 1,
            defaultValue: draft.level,
            oninput: (event) => updateDraft({ level: Number(event.target.value) }),
          }),
        ),
    ),
    h(
      "datalist",
      { id: "files" },
      store.catalog.files.map((value) => h("option", { value })),
    ),
  );
}

function renderForm() {
  const { kind, name, draft, saved, length } = state;
  const onChange = (value) => updateDraft({ value });
  return h(
    "div.form-sections",
    h(
      "header.row.wrap",
      renderKindBadge(kind),
      h(
        "h1",
        isNew()
          ? `New ${KIND_LABELS[kind]}`
          : h("a", { href: buildRouteUrl("catalog", kind, name) }, name),
      ),
      !isNew() && h("code", saved.file),
      isModified() && h("span.pill.warn", "Unsaved draft"),
    ),
    isNew() && renderCreationFields(),
    kind === "montages" &&
      length > 0 &&
      renderCard(
        ["Timeline", h("small", "Drag a handle, or use the arrow keys")],
        renderTimelineEditor(draft.value, length, onChange),
      ),
    h(
      "section.card",
      renderValue({
        schema: store.schema.kinds[kind],
        value: draft.value,
        path: [],
        onChange,
        getProblems,
        requestFocus,
      }),
    ),
  );
}

function renderStartPage() {
  if (!store.catalog.path)
    return renderEmptyMessage(
      "These assets were built in Python or read from a catalog file, so they are read-only.",
    );
  const prefix = getDraftPrefix();
  const drafts = Object.keys(localStorage)
    .filter((key) => key.startsWith(prefix))
    .map((key) => JSON.parse(key.slice(prefix.length)));
  const renderDraftLink = ([kind, name]) =>
    h(
      "p.row",
      renderKindBadge(kind),
      h(
        "a",
        { href: buildRouteUrl("edit", kind, ...(name === null ? [] : [name])) },
        name ?? `New ${KIND_LABELS[kind]}`,
      ),
    );
  return [
    h(
      "header",
      h("h1", "Create an asset"),
      h("p.muted", "To change an existing one, open it in the Catalog or the Tables."),
    ),
    h(
      "div.tiles",
      Object.keys(store.schema.kinds).map((kind) =>
        h(
          "a.button.tile",
          {
            class: kind,
            href: buildRouteUrl("edit", kind),
            "aria-label": `New ${KIND_LABELS[kind]}`,
          },
          h("b", "+"),
          KIND_LABELS[kind],
        ),
      ),
    ),
    drafts.length > 0 && renderCard("Unsaved drafts", drafts.map(renderDraftLink)),
  ];
}

export const editorScreen = {
  title: "Edit",
  async open([kind = null, name = null]) {
    if (!isEditable(kind)) kind = null;
    if (kind !== state.kind || name !== state.name)
      Object.assign(state, {
        kind,
        name,
        draft: null,
        saved: null,
        preview: null,
        error: null,
        length: 0,
      });
    if (!kind) return;
    const saved = await callApi("edit/open", { kind, name }).catch((error) => ({ error }));
    if (kind !== state.kind || name !== state.name) return;
    const storedDraft = JSON.parse(localStorage.getItem(getDraftKey()));
    if (saved.error && !storedDraft) return updateState(state, { error: saved.error, draft: null });
    state.saved = saved;
    if (state.isSaving && state.draft) redraw();
    else updateDraft(storedDraft ?? createDraft());
  },
  handleKeyDown(event) {
    if (!(event.ctrlKey || event.metaKey) || event.key !== "s") return;
    event.preventDefault();
    saveDraft();
  },
  render() {
    if (state.draft)
      return h("div.screen.editor", { key: getDraftKey() }, renderForm(), renderPreview());
    return h(
      "div.screen",
      h(
        "article.page",
        state.kind ? state.error && renderEmptyMessage(state.error.message) : renderStartPage(),
      ),
    );
  },
};
