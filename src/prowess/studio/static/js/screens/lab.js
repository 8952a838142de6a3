// The lab screen: run an encounter many times, read the report, and open any fight.

import {
  createSubmitHandler,
  formatCount,
  formatNumber,
  h,
  renderCard,
  renderEmptyMessage,
  renderField,
  renderInput,
  renderSelect,
  updateState,
} from "../dom.js";
import { buildRouteUrl, callApi, getAssetNames, runWithErrorToast } from "../store.js";

const POLL_INTERVAL_MS = 200;
const form = { encounter: "", fights: "1000", seed: "0", matrix: false, openedSeed: "" };
const state = {
  status: null,
  fights: null,
  query: { winner: null, order: "seed", offset: 0 },
  pollTimer: null,
};
const createFieldSetter = (key) => (value) => updateState(form, { [key]: value });

const loadFights = (changes) =>
  runWithErrorToast(async () => {
    const query = (state.query = { ...state.query, offset: 0, ...changes });
    const fights = await callApi("lab/fights", query);
    if (query === state.query) updateState(state, { fights });
  });

async function loadStatus() {
  const status = await runWithErrorToast(() => callApi("lab/status", {}));
  clearTimeout(state.pollTimer);
  updateState(state, {
    status,
    pollTimer: status?.is_running ? setTimeout(loadStatus, POLL_INTERVAL_MS) : null,
  });
  if (status?.teams) loadFights({});
}

async function startRun() {
  const { encounter, fights, seed, matrix } = form;
  await runWithErrorToast(() =>
    callApi("lab/run", { encounter, fights: Number(fights), seed, matrix }),
  );
  Object.assign(state, { fights: null, query: { ...state.query, winner: null } });
  loadStatus();
}

const openFight = (seed) =>
  runWithErrorToast(async () => {
    await callApi("lab/open", { seed });
    location.hash = buildRouteUrl("debugger", "fight");
  });

function renderRunCard(encounters) {
  const { is_running: isRunning, done, total, error } = state.status ?? {};
  const integerAttributes = { type: "number", required: true };
  return renderCard(
    "Balance lab",
    h(
      "form.stack",
      { onsubmit: createSubmitHandler(startRun) },
      renderField(
        "Encounter",
        renderSelect(encounters, form.encounter, createFieldSetter("encounter")),
      ),
      h(
        "div.two-columns",
        renderField(
          "Fights",
          renderInput(form.fights, createFieldSetter("fights"), { ...integerAttributes, min: 1 }),
        ),
        renderField(
          "First seed",
          renderInput(form.seed, createFieldSetter("seed"), { ...integerAttributes, min: 0 }),
        ),
      ),
      h(
        "label.row",
        h("input", {
          type: "checkbox",
          checked: form.matrix,
          onchange: (event) => updateState(form, { matrix: event.target.checked }),
        }),
        "Also each pair of its roster",
      ),
      h(
        "div.row",
        h("button.primary", { disabled: isRunning }, "Run"),
        isRunning &&
          h(
            "button",
            { type: "button", onclick: () => runWithErrorToast(() => callApi("lab/stop", {})) },
            "Stop",
          ),
        total > 0 && h("span.count", `${formatNumber(done)} of ${formatCount(total, "fight")}`),
      ),
      total > 0 && h("progress", { max: total, value: done, "aria-label": "Fights finished" }),
    ),
    error && h("p.field-problem.error", error),
    state.status?.is_outdated && h("p.reason", "The assets have changed since this run."),
  );
}

function renderFightList() {
  const { fights, query, status } = state;
  const renderRow = ([seed, winner, seconds]) =>
    h(
      "button",
      { "aria-label": `Open seed ${seed}`, onclick: () => openFight(seed) },
      h("span.muted", `Seed ${seed}`),
      h("span.grow", winner < 0 ? "Draw" : `${status.teams[winner]} wins`),
      h("span.value", `${formatNumber(seconds)} s`),
    );
  const winners = [
    ["", "Any result"],
    ...status.teams.map((team, index) => [String(index), `${team} wins`]),
    ["-1", "Draw"],
  ];
  const nextOffset = query.offset + fights.rows.length;
  return h(
    "section.card.actor-search",
    h("h2", "Fights", h("span.count", formatNumber(fights.count))),
    h(
      "div.two-columns",
      renderSelect(
        winners,
        String(query.winner ?? ""),
        (winner) => loadFights({ winner: winner ? Number(winner) : null }),
        { "aria-label": "Result" },
      ),
      renderSelect(
        [
          ["seed", "By seed"],
          ["shortest", "Shortest first"],
          ["longest", "Longest first"],
        ],
        query.order,
        (order) => loadFights({ order }),
        { "aria-label": "Order" },
      ),
    ),
    h(
      "form.row",
      { onsubmit: createSubmitHandler(() => openFight(form.openedSeed)) },
      renderInput(form.openedSeed, createFieldSetter("openedSeed"), {
        type: "number",
        min: 0,
        required: true,
        class: "grow",
        placeholder: "Any seed",
        "aria-label": "Seed to open",
      }),
      h("button", "Open"),
    ),
    h(
      "div.actor-list",
      { key: JSON.stringify(query) },
      fights.rows.map(renderRow),
      nextOffset < fights.count &&
        h("button", { onclick: () => loadFights({ offset: nextOffset }) }, "Next fights…"),
    ),
  );
}

export const labScreen = {
  title: "Lab",
  open: loadStatus,
  close: () => clearTimeout(state.pollTimer),
  render() {
    const encounters = getAssetNames("encounters");
    if (!encounters.includes(form.encounter)) form.encounter = encounters[0];
    if (!encounters.length)
      return h(
        "div.screen",
        h(
          "article.page",
          h("h1", "Balance lab"),
          renderEmptyMessage([
            "The lab runs an encounter many times, and this project has none. ",
            h("a", { href: buildRouteUrl("edit", "encounters") }, "Create one."),
          ]),
        ),
      );
    const { teams, run_number: runNumber, is_running: isRunning } = state.status ?? {};
    return h(
      "div.screen.lab",
      h("aside.tools", renderRunCard(encounters), teams && state.fights && renderFightList()),
      teams
        ? h("iframe.report", {
            title: "Report",
            key: runNumber,
            src: `api/lab/report?run=${runNumber}`,
          })
        : h(
            "section.card.report",
            renderEmptyMessage(
              isRunning ? "Running the fights." : "Run an encounter to see its report here.",
            ),
          ),
    );
  },
};
