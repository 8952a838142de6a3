// Forms for any value of the asset models, generated from the server's schema.

import { h, renderInput, renderSelect } from "../dom.js";
import { store } from "../store.js";
import { renderCurveEditor } from "./drag_editors.js";
import { renderTextField } from "./text_field.js";

// A mapping cannot hold a key twice, so a repeated one gets this suffix, which the server reports.
const DUPLICATE_KEY_MARKER = "\0";
const OPTION_LABELS = {
  ...{
    formula: "Value",
    name: "Name",
    number: "Number",
    flag: "Switch",
    list: "List",
    map: "Entries",
    choice: "Preset",
  },
  ...{ MagnitudeForm: "Advanced", TagQuery: "Query", CurveFile: "File", Delivery: "Custom" },
};
const getModel = (schema) => store.schema.models[schema.model];
const isMapping = (value) => typeof value === "object" && !Array.isArray(value);
const formatKey = (key) => key.replaceAll("_", " ");
const omitKeys = (value, keys) =>
  Object.fromEntries(Object.entries(value).filter(([key]) => !keys.includes(key)));

/** A field is `{schema, value, path, onChange, getProblems, requestFocus}`. */
const createChild = (field, key, schema, onChange) => ({
  ...field,
  schema,
  value: field.value[key],
  path: [...field.path, key],
  onChange,
});
const getLabel = (path) =>
  path.map((key) => (typeof key === "number" ? key + 1 : formatKey(key))).join(" ");
const getAttributes = (path, suffix = "") => ({
  "aria-label": getLabel(path) + suffix,
  "data-path": JSON.stringify(path),
});

export function createInitialValue(schema) {
  if (schema.type === "union") {
    const options = ["map", "name"].map((type) =>
      schema.options.find((item) => item.type === type),
    );
    return createInitialValue(options.find(Boolean) ?? schema.options[0]);
  }
  if (schema.type === "flag") return !schema.default;
  if (schema.type === "choice") return schema.choices.find((choice) => choice !== schema.default);
  if (schema.type === "list") return [createInitialValue(schema.item)];
  if (schema.type === "map")
    return { [schema.key.type === "number" ? 1 : ""]: createInitialValue(schema.item) };
  if (schema.type !== "model") return schema.default ?? "";
  const { fields, kinds } = getModel(schema);
  const initialKind = kinds.includes("effect") ? "effect" : kinds[0];
  const keys = Object.keys(fields).filter((key) => fields[key].is_required || key === initialKind);
  return Object.fromEntries(keys.map((key) => [key, createInitialValue(fields[key])]));
}

function matchesSchema(schema, value) {
  if (schema.type === "choice") return schema.choices.includes(value);
  if (schema.type === "list") return Array.isArray(value);
  if (schema.type === "map") return isMapping(value);
  if (schema.type === "model")
    return isMapping(value) && Object.keys(value).every((key) => key in getModel(schema).fields);
  return schema.type === "flag"
    ? typeof value === "boolean"
    : ["string", "number"].includes(typeof value);
}

const renderProblems = (field) =>
  field
    .getProblems(field.path)
    .map(({ text, severity }) => h("p.field-problem", { class: severity }, text));

const renderRemoveButton = (path, onclick) =>
  h(
    "button.borderless.remove",
    { type: "button", "aria-label": `Remove ${getLabel(path)}`, title: "Remove", onclick },
    "×",
  );

function renderAddButton(field, key, newValue) {
  const onclick = () => {
    field.onChange(newValue);
    field.requestFocus([...field.path, key]);
  };
  return h(
    "button.add",
    { type: "button", "aria-label": `Add to ${getLabel(field.path)}`, onclick },
    "Add",
  );
}

function renderUnion(field) {
  const { options } = field.schema;
  const index = Math.max(
    options.findIndex((option) => matchesSchema(option, field.value)),
    0,
  );
  const labels = options.map((option, optionIndex) => [
    String(optionIndex),
    OPTION_LABELS[option.model ?? option.type] ?? "Details",
  ]);
  const selectOption = (text) => {
    const isLevels = options[text].model === "MagnitudeForm" && typeof field.value === "number";
    field.onChange(
      isLevels ? { levels: [field.value, field.value] } : createInitialValue(options[text]),
    );
  };
  return h(
    "div.union",
    renderControl({
      ...field,
      schema: { ...options[index], allowsBareAttributes: field.path[0] === "derived" },
    }),
    renderSelect(labels, String(index), selectOption, {
      "aria-label": `Form of ${getLabel(field.path)}`,
    }),
  );
}

function renderList(field) {
  const { schema, value, onChange } = field;
  const renderItem = (_, index) => {
    const child = createChild(field, index, schema.item, (item) =>
      onChange(value.with(index, item)),
    );
    const isMovable = value.length > 1 && schema.item.type !== "number";
    return h(
      "div.item",
      renderValue(child),
      isMovable &&
        h(
          "button.borderless",
          {
            type: "button",
            title: "Move up",
            disabled: index === 0,
            "aria-label": `Move up ${getLabel(child.path)}`,
            onclick: () => onChange(value.toSpliced(index - 1, 2, value[index], value[index - 1])),
          },
          "↑",
        ),
      renderRemoveButton(child.path, () => onChange(value.toSpliced(index, 1))),
    );
  };
  const newItem =
    schema.item.type === "number" ? (value.at(-1) ?? 0) : createInitialValue(schema.item);
  return h(
    "div.items",
    { class: `of-${schema.item.type}` },
    value.map(renderItem),
    renderAddButton(field, value.length, [...value, newItem]),
  );
}

function renderMap(field) {
  const { schema, value, onChange } = field;
  const entries = Object.entries(value);
  const stripMarker = (key) => key.replaceAll(DUPLICATE_KEY_MARKER, "");
  const buildMapping = (newEntries) =>
    newEntries.reduce((mapping, [text, item]) => {
      let key = stripMarker(String(text));
      while (Object.hasOwn(mapping, key)) key += DUPLICATE_KEY_MARKER;
      return { ...mapping, [key]: item };
    }, {});
  const renderEntry = ([key, item], index) => {
    const child = createChild(field, key, schema.item, (newItem) =>
      onChange({ ...value, [key]: newItem }),
    );
    const attributes = {
      ...getAttributes([...field.path, index], " name"),
      "data-path": JSON.stringify(child.path),
    };
    const renameKey = (newKey) => onChange(buildMapping(entries.with(index, [newKey, item])));
    return h(
      "div.item.entry-item",
      // JavaScript sorts numeric keys, so a level changes only once it has been typed in full.
      schema.key.type === "number"
        ? h("input", {
            ...attributes,
            key,
            defaultValue: stripMarker(key),
            onchange: (event) => renameKey(event.target.value.trim()),
          })
        : renderTextField(schema.key, stripMarker(key), renameKey, attributes),
      renderValue(child),
      renderRemoveButton(child.path, () => onChange(buildMapping(entries.toSpliced(index, 1)))),
    );
  };
  const newKey =
    schema.key.type === "number"
      ? String(Math.max(0, ...Object.keys(value).map(Number).filter(Number.isFinite)) + 1)
      : "";
  return h(
    "div.items",
    entries.map(renderEntry),
    renderAddButton(
      field,
      newKey,
      buildMapping([...entries, [newKey, createInitialValue(schema.item)]]),
    ),
  );
}

function renderModel(field) {
  const { value, onChange, path } = field;
  const { fields, kinds, dependent_keys: dependentKeys } = getModel(field.schema);
  const kind = kinds.find((key) => key in value);
  const isAllowed = (key, forKind) =>
    !kinds.includes(key) && (dependentKeys[key]?.includes(forKind) ?? true);
  const selectKind = (newKind) => {
    const keepsValue =
      JSON.stringify(fields[kind]?.options ?? 0) === JSON.stringify(fields[newKind].options);
    const entries = Object.entries(value).flatMap(([key, item]) =>
      key === kind
        ? [[newKind, keepsValue ? item : createInitialValue(fields[newKind])]]
        : isAllowed(key, newKind)
          ? [[key, item]]
          : [],
    );
    onChange(Object.fromEntries(entries));
  };
  const renderRow = (key) => {
    const child = createChild(field, key, fields[key], (item) =>
      onChange({ ...value, [key]: item }),
    );
    return h(
      "div.form-row",
      {
        key: key === kind ? "kind" : `key ${key}`,
        class: typeof value[key] === "object" && "nested",
      },
      key === kind
        ? renderSelect(
            kinds.map((name) => [name, formatKey(name)]),
            kind,
            selectKind,
            { "aria-label": `Type of ${getLabel(path)}`, title: fields[key].description },
          )
        : h("span.key", { title: fields[key].description }, formatKey(key)),
      renderValue(child, path.length === 0 && h("small", fields[key].description)),
      key === kind || fields[key].is_required
        ? h("span")
        : renderRemoveButton(child.path, () => onChange(omitKeys(value, [key]))),
    );
  };
  const absentKeys = Object.keys(fields).filter((key) => !(key in value) && isAllowed(key, kind));
  const addKey = (key) => {
    onChange({ ...value, [key]: createInitialValue(fields[key]) });
    field.requestFocus([...path, key]);
  };
  const renderKeyButton = (key) =>
    h(
      "button.chip",
      {
        type: "button",
        key,
        title: fields[key].description,
        "aria-label": `Add ${getLabel([...path, key])}`,
        onclick: () => addKey(key),
      },
      formatKey(key),
    );
  return h(
    "div.model",
    Object.keys(value)
      .filter((key) => key in fields)
      .map(renderRow),
    field.schema.model === "MagnitudeForm" && renderCurveEditor(value, onChange),
    absentKeys.length > 0 &&
      h(
        "details.absent-keys",
        { open: path.length === 0 || !Object.keys(value).length || undefined },
        h(
          "summary",
          { "aria-label": `More keys of ${getLabel(path) || "the asset"}` },
          "More keys",
        ),
        h("div.chips", absentKeys.map(renderKeyButton)),
      ),
  );
}

function renderJson({ value, onChange, path }) {
  const onchange = ({ target }) => {
    try {
      onChange(JSON.parse(target.value));
    } catch {
      onChange(target.value);
    }
  };
  return renderInput(JSON.stringify(value), () => {}, { ...getAttributes(path), onchange });
}

function renderControl(field) {
  const { schema, value, onChange, path } = field;
  const renderer = {
    union: renderUnion,
    list: renderList,
    map: renderMap,
    model: renderModel,
    json: renderJson,
  }[schema.type];
  if (renderer) return renderer(field);
  if (schema.type === "flag")
    return h("input", {
      ...getAttributes(path),
      type: "checkbox",
      checked: value,
      onchange: (event) => onChange(event.target.checked),
    });
  if (schema.type !== "choice")
    return renderTextField(schema, value, onChange, getAttributes(path));
  if (schema.choices.length === 1) return h("span", { ...getAttributes(path), tabIndex: -1 });
  const choices = schema.choices.map((choice) => [
    String(choice),
    choice === true ? "yes" : formatKey(choice),
  ]);
  return renderSelect(
    choices,
    String(value),
    (text) => onChange(schema.choices.find((choice) => String(choice) === text)),
    getAttributes(path),
  );
}

export const renderValue = (field, hint) =>
  h("div.control", renderControl(field), renderProblems(field), hint);
