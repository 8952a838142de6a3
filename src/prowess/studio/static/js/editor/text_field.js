// A text field for a name, a number or a formula, with completion.

import { Component, createElement, h } from "../dom.js";
import { getAssetNames, store } from "../store.js";

const MAX_SUGGESTIONS = 8;
const NUMBER_PATTERN = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const ARGUMENT_KINDS = {
  has: "tags",
  gained: "states",
  stacks: "effects",
  remaining: "effects",
  absorb: "attributes",
  cooldown: "abilities",
  charges: "abilities",
};
let fieldCount = 0;

export const parseNumber = (text) =>
  NUMBER_PATTERN.test(text.trim()) && Number.isFinite(Number(text)) ? Number(text) : text.trim();

const getNames = (list) =>
  store.catalog.assets[list] ? getAssetNames(list) : (store.catalog[list] ?? []);

function rankMatches(names, prefix) {
  const text = prefix.toLowerCase();
  if (names.includes(prefix) && !names.some((name) => name !== prefix && name.startsWith(prefix)))
    return [];
  const matches = names.filter((name) => name.toLowerCase().includes(text));
  const getRank = (name) => (name === prefix ? 0 : name.toLowerCase().startsWith(text) ? 1 : 2);
  return matches.sort((a, b) => getRank(a) - getRank(b)).slice(0, MAX_SUGGESTIONS);
}

/** Return the completions of the word that ends `text`, and the offset at which it starts. */
function completeFormula(text, allowsBareAttributes) {
  const argument = text.match(/(\w+)\(\s*(['"]?)([^'"(),]*)$/);
  if (argument && Object.hasOwn(ARGUMENT_KINDS, argument[1])) {
    const [, functionName, quote, prefix] = argument;
    const names = rankMatches(getNames(ARGUMENT_KINDS[functionName]), prefix);
    const start = text.length - prefix.length - quote.length;
    return { start, names: names.map((name) => `${quote || "'"}${name}${quote || "'"})`) };
  }
  const [word] = text.match(/[\p{L}_][\p{L}\p{N}_.]*$/u) ?? [""];
  const { functions, variables, values, lets } = store.catalog;
  const attributes = getNames("attributes");
  const names = [
    ...(allowsBareAttributes ? attributes : []),
    ...["source", "target"].flatMap((role) => attributes.map((name) => `${role}.${name}`)),
    ...values.map((name) => (name === "event" ? name : `caller.${name}`)),
    ...[...lets, ...variables, "infinite", ...functions.map((name) => `${name}(`)],
  ];
  const isExponent = /\d$/.test(text.slice(0, -word.length));
  return {
    start: text.length - word.length,
    names: word && !isExponent ? rankMatches(names, word) : [],
  };
}

/** Its props are `schema`, `value`, `onChange(value)`, and the input's `attributes`. */
class TextField extends Component {
  state = { text: null, completion: null, selectedIndex: 0 };
  listId = `suggestions${fieldCount++}`;

  parseText = (text) => (this.props.schema.type === "name" ? text.trim() : parseNumber(text));

  handleText(text, caret) {
    const { schema, onChange } = this.props;
    const completion =
      schema.type === "formula"
        ? completeFormula(text.slice(0, caret), schema.allowsBareAttributes)
        : { start: 0, names: rankMatches(getNames(schema.names), text.trim()) };
    completion.end = schema.type === "formula" ? caret : text.length;
    this.setState({ text, completion, selectedIndex: 0 });
    onChange(this.parseText(text));
  }

  acceptSuggestion(name) {
    const { start, end } = this.state.completion;
    this.input.setRangeText(name, start, end, "end");
    this.handleText(this.input.value, this.input.selectionStart);
    if (!name.endsWith("(")) this.setState({ completion: null });
  }

  handleKeyDown(event) {
    const { completion, selectedIndex } = this.state;
    const count = completion?.names.length;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!count && step === 1) this.handleText(this.input.value, this.input.selectionStart);
    else if (!count) return;
    else if (step) this.setState({ selectedIndex: (selectedIndex + step + count) % count });
    else if (event.key === "Enter") this.acceptSuggestion(completion.names[selectedIndex]);
    else if (event.key === "Escape") this.setState({ completion: null });
    else return;
    event.preventDefault();
  }

  render({ schema, value, attributes }, { text, completion, selectedIndex }) {
    const names = completion?.names ?? [];
    const renderSuggestion = (name, index) =>
      h(
        "li",
        {
          id: `${this.listId}-${index}`,
          role: "option",
          "aria-selected": index === selectedIndex,
          onmousedown: (event) => {
            event.preventDefault();
            this.acceptSuggestion(name);
          },
        },
        name,
      );
    return h(
      "span.text-field",
      { class: schema.type },
      h("input", {
        ...attributes,
        ...(schema.type !== "number" && {
          role: "combobox",
          "aria-expanded": names.length > 0,
          "aria-controls": this.listId,
        }),
        "aria-activedescendant": names.length ? `${this.listId}-${selectedIndex}` : null,
        autocomplete: "off",
        spellcheck: false,
        placeholder: { formula: "Number or formula", number: "Number", name: "Name" }[schema.type],
        // While it means the same, the typed text stays: "1." must not turn into "1".
        value: text !== null && this.parseText(text) === value ? text : String(value ?? ""),
        ref: (input) => void (this.input = input ?? this.input),
        oninput: ({ target }) => this.handleText(target.value, target.selectionStart),
        onkeydown: (event) => this.handleKeyDown(event),
        onblur: () => this.setState({ completion: null, text: null }),
      }),
      names.length > 0 &&
        h("ul.suggestions", { id: this.listId, role: "listbox" }, names.map(renderSuggestion)),
    );
  }
}

export const renderTextField = (schema, value, onChange, attributes) =>
  createElement(TextField, { schema, value, onChange, attributes });
