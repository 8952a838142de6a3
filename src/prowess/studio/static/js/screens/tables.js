// The tables screen: the numbers of all abilities, effects or actors, to sort and to change.

import {
  formatCount,
  formatNumber,
  h,
  renderEmptyMessage,
  renderInput,
  renderSelect,
  showToast,
  updateState,
} from "../dom.js";
import { parseNumber } from "../editor/text_field.js";
import { buildRouteUrl, callApi, getAssetNames, runWithErrorToast, store } from "../store.js";

const KINDS = ["abilities", "effects", "actors"];
const PAGE_SIZE = 60;
// `typedTexts` holds the text of each cell that is being edited or saved.
const state = {
  kind: KINDS[0],
  level: "1",
  actor: "",
  filter: "",
  sortColumn: null,
  sortSign: 1,
  limit: PAGE_SIZE,
  table: null,
  typedTexts: new Map(),
};
let loadCount = 0;
let writeQueue = Promise.resolve();

async function loadTable() {
  const { kind, level, actor } = state;
  const loadNumber = ++loadCount;
  const table =
    level &&
    (await runWithErrorToast(() => callApi("table", { kind, level: Number(level), actor })));
  if (table && loadNumber === loadCount) updateState(state, { table: { ...table, kind } });
}

function updateQuery(changes) {
  updateState(state, changes);
  loadTable();
}

function replaceAtPath(value, [key, ...rest], newValue) {
  if (key === undefined) return newValue;
  const child = replaceAtPath(value?.[key], rest, newValue);
  return Array.isArray(value) ? value.with(key, child) : { ...value, [key]: child };
}

/** Save a cell. Saves run in order, so each starts from the result of the one before. */
function saveCell(kind, initialRow, column, cellKey) {
  const text = state.typedTexts.get(cellKey);
  const { name } = initialRow;
  if (text === undefined) return;
  writeQueue = writeQueue.then(async () => {
    const rows = state.table?.kind === kind ? state.table.rows : [];
    const row = rows.find((other) => other.name === name && other.cells[column]) ?? initialRow;
    const [cell, newValue] = [row.cells[column], parseNumber(text)];
    if (newValue !== cell.value)
      await runWithErrorToast(async () => {
        const value = replaceAtPath(row.value, cell.path, newValue);
        const result = await callApi("edit/write", {
          operation: "update",
          kind,
          name,
          value,
          base: row.value,
        });
        [row.value, cell.value, cell.result] = [result.value, newValue, undefined];
        showToast(`Set ${column} of ${name} to ${newValue}.`, "good");
      });
    if (state.typedTexts.get(cellKey) === text) state.typedTexts.delete(cellKey);
    updateState(state, {});
  });
}

function handleCellKey(event, cellKey) {
  const input = event.target;
  if (event.key === "Escape") state.typedTexts.delete(cellKey) && updateState(state, {});
  const sibling = {
    Enter: "nextElementSibling",
    ArrowDown: "nextElementSibling",
    ArrowUp: "previousElementSibling",
  }[event.key];
  if (!sibling) return;
  event.preventDefault();
  const { cellIndex } = input.closest("td");
  let row = input.closest("tr")[sibling];
  while (row && !row.cells[cellIndex].querySelector("input")) row = row[sibling];
  if (row) row.cells[cellIndex].querySelector("input").select();
  row?.cells[cellIndex].querySelector("input").focus();
  if (!row && event.key === "Enter") input.blur();
}

function renderCell(row, column) {
  const { name, cells } = row;
  const { kind } = state.table;
  const cell = cells[column];
  if (!cell) return h("td");
  const cellKey = JSON.stringify([kind, name, column]);
  const text = state.typedTexts.get(cellKey) ?? String(cell.value);
  const hasResult = cell.result !== undefined && !(Math.abs(cell.result - cell.value) < 1e-9);
  const handleInput = (newText) =>
    updateState(state, { typedTexts: state.typedTexts.set(cellKey, newText) });
  return h(
    "td",
    {
      class: [cell.is_inherited && "inherited", cell.varies && "varies"].filter(Boolean).join(" "),
    },
    cell.path && store.catalog.path
      ? renderInput(text, handleInput, {
          "aria-label": `${name} ${column}`,
          title: cell.varies ? `At level ${state.level}` : cell.is_inherited ? "Inherited" : text,
          style: { width: `${Math.min(Math.max(text.length + 3, 9), 34)}ch` },
          onblur: () => saveCell(kind, row, column, cellKey),
          onkeydown: (event) => handleCellKey(event, cellKey),
        })
      : h("span", text),
    hasResult &&
      h(
        "small.result",
        { title: "In play, with formulas and modifiers" },
        `= ${formatNumber(cell.result)}`,
      ),
  );
}

function getSortedRows() {
  const { table, sortColumn, sortSign } = state;
  const rows = table.rows.filter(({ name }) =>
    name.toLowerCase().includes(state.filter.trim().toLowerCase()),
  );
  if (sortColumn === null) return rows;
  const getValue = ({ name, cells }) =>
    sortColumn === "" ? name : (cells[sortColumn]?.result ?? cells[sortColumn]?.value);
  const getRank = (value) =>
    ["number", "string", "undefined"].indexOf(value === "" ? "undefined" : typeof value);
  return rows.sort((first, second) => {
    const [a, b] = [getValue(first), getValue(second)];
    return (
      getRank(a) - getRank(b) ||
      sortSign *
        (typeof a === "string" && b ? a.localeCompare(b, "en", { numeric: true }) : a - b || 0)
    );
  });
}

function renderTable(rows) {
  const { table, sortColumn, sortSign } = state;
  const visibleRows = rows.slice(0, state.limit);
  const columns = table.columns.filter((column) =>
    visibleRows.some(({ cells }) => (cells[column]?.value ?? "") !== ""),
  );
  const renderHeading = (column) =>
    h(
      "th",
      { "aria-sort": column === sortColumn ? (sortSign > 0 ? "ascending" : "descending") : null },
      h(
        "button.borderless",
        {
          onclick: () =>
            updateState(state, {
              sortColumn: column,
              sortSign: column === sortColumn ? -sortSign : 1,
            }),
        },
        column || "Name",
      ),
    );
  const renderRow = (row) =>
    h(
      "tr",
      { key: row.name },
      h(
        "th",
        h(
          "a",
          { href: buildRouteUrl(store.catalog.path ? "edit" : "catalog", table.kind, row.name) },
          row.name,
        ),
      ),
      columns.map((column) => renderCell(row, column)),
    );
  const onscroll = ({ target }) => {
    if (
      target.scrollTop + 2 * target.clientHeight > target.scrollHeight &&
      state.limit < rows.length
    )
      updateState(state, { limit: state.limit + PAGE_SIZE });
  };
  return h(
    "div.card.table-area",
    { onscroll },
    h(
      "table.numbers",
      h("thead", h("tr", ["", ...columns].map(renderHeading))),
      h("tbody", visibleRows.map(renderRow)),
    ),
  );
}

export const tablesScreen = {
  title: "Tables",
  open([kind]) {
    if (KINDS.includes(kind) && kind !== state.kind)
      Object.assign(state, { kind, table: null, sortColumn: null, limit: PAGE_SIZE });
    if (!getAssetNames("actors").includes(state.actor)) state.actor = "";
    loadTable();
  },
  render() {
    const rows = state.table && getSortedRows();
    return h(
      "div.screen.tables",
      h(
        "div.row.wrap",
        KINDS.map((kind) =>
          h(
            "button.chip",
            {
              "aria-pressed": kind === state.kind,
              onclick: () => (location.hash = buildRouteUrl("tables", kind)),
            },
            kind[0].toUpperCase() + kind.slice(1),
          ),
        ),
        renderInput(state.filter, (filter) => updateState(state, { filter }), {
          type: "search",
          placeholder: "Filter by name",
          "aria-label": "Filter by name",
        }),
        state.kind !== "actors" &&
          h(
            "label.row",
            "Level",
            renderInput(state.level, (level) => updateQuery({ level }), {
              type: "number",
              min: 1,
              class: "short",
            }),
          ),
        state.kind === "abilities" &&
          renderSelect(
            [
              ["", "As its own actor"],
              ...getAssetNames("actors").map((kind) => [kind, `As ${kind}`]),
            ],
            state.actor,
            (actor) => updateQuery({ actor }),
            { "aria-label": "Evaluate as" },
          ),
        rows && h("span.count", formatCount(rows.length, "row")),
      ),
      rows && (rows.length ? renderTable(rows) : renderEmptyMessage("Nothing matches.")),
    );
  },
};
