// The catalog screen: asset counts, search, the bake report, and asset details.

import {
  renderCard,
  formatCount,
  renderEmptyMessage,
  h,
  renderInput,
  formatNumber,
  updateState,
} from "../dom.js";
import { renderMontageHeading, renderPlot, renderTimeline } from "../components/charts.js";
import { renderProblem } from "../components/problems.js";
import { renderAssetCommands } from "../editor/asset_commands.js";
import {
  buildRouteUrl,
  callApi,
  KIND_LABELS,
  renderAssetLink,
  renderKindBadge,
  store,
} from "../store.js";

const PAGE_SIZE = 150;
const MAX_VISIBLE_LINKS = 200;
const capitalize = (text) => text[0].toUpperCase() + text.slice(1);
const state = { search: "", kind: "", limit: PAGE_SIZE, route: [], details: null };

function searchAssets() {
  const words = state.search.toLowerCase().split(/\s+/).filter(Boolean);
  const matchesSearch = (text) => words.every((word) => text.toLowerCase().includes(word));
  const allAssets = Object.entries(store.catalog.assets).flatMap(([kind, assets]) =>
    assets.map(([name, summary]) => ({ kind, name, summary })),
  );
  const summaryMatches = allAssets.filter(
    ({ name, summary }) => !matchesSearch(name) && matchesSearch(`${name} ${summary}`),
  );
  return [...allAssets.filter(({ name }) => matchesSearch(name)), ...summaryMatches];
}

function renderReport() {
  const { problems, errors, notes } = store.catalog;
  const omittedCount = errors + notes - problems.length;
  return renderCard(
    `Report: ${formatCount(errors, "error")}, ${formatCount(notes, "note")}`,
    problems.length
      ? problems.map((problem) => renderProblem(problem))
      : renderEmptyMessage("Everything baked as written."),
    omittedCount > 0 &&
      renderEmptyMessage(`And ${formatNumber(omittedCount)} more, which prowess check lists.`),
  );
}

function renderOverview(selectKind) {
  const { title, assets, files, path, has_baked: hasBaked } = store.catalog;
  const renderTile = ([kind, { length }]) =>
    h(
      "button.tile",
      { class: kind, onclick: () => selectKind(kind) },
      h("b", formatNumber(length)),
      length === 1 ? KIND_LABELS[kind] : kind,
    );
  const sourceText = !path
    ? "Read-only: built in Python, or read from a catalog file."
    : hasBaked
      ? `Baked from ${formatCount(files.length, "file")}.`
      : "This project has not baked yet.";
  const actors = assets.actors.slice(0, 12).map(([name, summary]) => ({ name, summary }));
  return [
    h(
      "header",
      h("h1", title),
      h("p.muted", sourceText, files.length > 0 && " Saving one bakes the project again."),
    ),
    h(
      "div.tiles",
      Object.entries(assets)
        .filter(([, entries]) => entries.length)
        .map(renderTile),
    ),
    renderReport(),
    renderLinkTable(
      "Actors",
      actors.map((actor) => ({ ...actor, kind: "actors", roles: [] })),
    ),
  ];
}

function renderLinkTable(title, rows, emptyMessage) {
  if (!rows.length) return emptyMessage && renderCard(title, renderEmptyMessage(emptyMessage));
  const renderRow = (link) =>
    h(
      "tr",
      h("td", renderKindBadge(link.kind)),
      h("th", renderAssetLink(link.kind, link.name), h("small", link.roles.join(", "))),
      h("td.muted", link.summary),
    );
  return renderCard(
    [title, h("span.count", formatNumber(rows.length))],
    h("table.links", rows.slice(0, MAX_VISIBLE_LINKS).map(renderRow)),
    rows.length > MAX_VISIBLE_LINKS &&
      renderEmptyMessage(`And ${formatNumber(rows.length - MAX_VISIBLE_LINKS)} more.`),
  );
}

function renderAssetDetails(asset) {
  const renderAbilityRow = ({ name, level, summary }) =>
    h(
      "tr",
      h("td", h("span.pill", `level ${level}`)),
      h("th", renderAssetLink("abilities", name)),
      h("td", summary),
    );
  const renderCurve = ({ name, points }) =>
    h(
      "figure",
      h("figcaption", name),
      renderPlot(
        points.map(([x]) => x),
        points.map(([, y]) => y),
        { prefix: "L", showPoints: true },
      ),
    );
  const sandboxCommands = {
    actors: ["Spawn in the sandbox", "spawn"],
    scenarios: ["Step through it", "open"],
  };
  const [buttonLabel, command] = sandboxCommands[asset.kind] ?? [];
  const isListedAbove = (link) =>
    asset.kind === "actors" && (link.kind === "abilities" || link.kind === "attributes");
  const renderAttributeRow = ({ name, value, origin }) =>
    h(
      "tr",
      h("td", h("b", value)),
      h("th", renderAssetLink("attributes", name)),
      h("td.muted", origin),
    );
  return [
    h(
      "header",
      h(
        "p.row",
        renderKindBadge(asset.kind),
        asset.file && h("code", `${asset.file}:${asset.line}`),
      ),
      h(
        "div.row",
        h("h1.grow", asset.name),
        command &&
          h("a.button", { href: buildRouteUrl("sandbox", command, asset.name) }, buttonLabel),
      ),
      h("p.summary", asset.summary),
      renderAssetCommands(asset.kind, asset.name),
    ),
    asset.abilities.length > 0 &&
      renderCard("Abilities", h("table.links", asset.abilities.map(renderAbilityRow))),
    asset.attributes.length > 0 &&
      renderCard(
        "Starting attributes",
        h("table.links.starting-attributes", asset.attributes.map(renderAttributeRow)),
      ),
    asset.timelines.map((montage) =>
      renderCard("Timeline", renderMontageHeading(montage), renderTimeline(montage)),
    ),
    asset.curves.length > 0 &&
      renderCard("By level", h("div.plots", asset.curves.map(renderCurve))),
    !["scenarios", "encounters"].includes(asset.kind) &&
      renderLinkTable("Used by", asset.users, "No asset refers to it. The game's code still may."),
    renderLinkTable(
      "Uses",
      asset.uses.filter((link) => !isListedAbove(link)),
    ),
    renderLinkTable("Related tags", asset.related_tags),
    asset.yaml && renderCard("As baked", h("pre", asset.yaml)),
  ];
}

const applyFilter = (changes) => updateState(state, { limit: PAGE_SIZE, ...changes });
const filterByKind = (assets, kind) => assets.filter((asset) => !kind || asset.kind === kind);

function renderSidebar(matches) {
  const { errors, notes, assets } = store.catalog;
  const renderKindButton = (kind) =>
    h(
      "button",
      { class: kind, "aria-pressed": state.kind === kind, onclick: () => applyFilter({ kind }) },
      h("i.dot"),
      capitalize(kind || "everything"),
      h("span.count", formatNumber(filterByKind(matches, kind).length)),
    );
  return h(
    "aside.kinds",
    h(
      "a",
      { href: buildRouteUrl("catalog"), "aria-current": !state.route[0] && "page" },
      "Overview",
    ),
    h(
      "a",
      {
        href: buildRouteUrl("catalog", "report"),
        "aria-current": state.route[0] === "report" && "page",
      },
      "Report",
      h("span.count", formatNumber(errors + notes)),
    ),
    h("hr"),
    ["", ...Object.keys(assets).filter((kind) => assets[kind].length)].map(renderKindButton),
  );
}

function renderAssetList(matches) {
  const rows = filterByKind(matches, state.kind);
  const getUrl = ({ kind, name }) => buildRouteUrl("catalog", kind, name);
  const renderRow = (asset) =>
    h(
      "a",
      {
        href: getUrl(asset),
        "aria-current": asset.kind === state.route[0] && asset.name === state.route[1] && "page",
      },
      h("span.row", h("b.grow", asset.name), renderKindBadge(asset.kind)),
      h("small", asset.summary),
    );
  const onscroll = ({ target: list }) => {
    if (list.scrollTop + 2 * list.clientHeight >= list.scrollHeight && state.limit < rows.length)
      updateState(state, { limit: state.limit + PAGE_SIZE });
  };
  const onkeydown = (event) => {
    if (event.key === "Enter" && rows.length) location.hash = getUrl(rows[0]);
  };
  return h(
    "div.asset-browser",
    renderInput(state.search, (search) => applyFilter({ search }), {
      type: "search",
      placeholder: "Search names and descriptions",
      "aria-label": "Search the catalog",
      onkeydown,
    }),
    h(
      "div.assets",
      { key: `${state.kind} ${state.search}`, onscroll },
      rows.length
        ? rows.slice(0, state.limit).map(renderRow)
        : renderEmptyMessage("Nothing matches."),
    ),
  );
}

function renderPage() {
  const [kind, name] = state.route;
  if (name === undefined)
    return kind === "report" ? renderReport() : renderOverview((kind) => applyFilter({ kind }));
  const { details } = state;
  return (
    details && (details.error ? renderEmptyMessage(details.error) : renderAssetDetails(details))
  );
}

export const catalogScreen = {
  title: "Catalog",
  async open(route) {
    if (String(route) !== String(state.route)) state.details = null;
    const [kind, name] = (state.route = route);
    if (name === undefined) return;
    const request = callApi(`asset?${new URLSearchParams({ kind, name })}`);
    const details = await request.catch((error) => ({ error: error.message }));
    if (state.route === route) updateState(state, { details });
  },
  render() {
    const matches = searchAssets();
    return h(
      "div.screen.catalog",
      renderSidebar(matches),
      renderAssetList(matches),
      h("article.page", { key: String(state.route) }, renderPage()),
    );
  },
};
