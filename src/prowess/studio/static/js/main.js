// The application shell: routing, the theme, undo, and bake notifications.

import { formatCount, h, mountApp, redraw, renderToast, showToast, updateState } from "./dom.js";
import { catalogScreen } from "./screens/catalog.js";
import { debuggerScreen } from "./screens/debugger.js";
import { editorScreen } from "./screens/editor.js";
import { labScreen } from "./screens/lab.js";
import { sandboxScreen } from "./screens/sandbox.js";
import { tablesScreen } from "./screens/tables.js";
import { buildRouteUrl, callApi, getAssetNames, runWithErrorToast, store } from "./store.js";

// A screen has a `title`, `render()`, `open(arguments)` for each route and bake, and maybe `close()`.
const SCREENS = {
  catalog: catalogScreen,
  edit: editorScreen,
  tables: tablesScreen,
  debugger: debuggerScreen,
  sandbox: sandboxScreen,
  lab: labScreen,
};
const state = { screenName: null, isConnected: true, datalists: null, loadCount: 0 };

function applyRoute() {
  if (!store.catalog) return;
  const [requestedName, ...routeArguments] = location.hash
    .slice(2)
    .split("/")
    .map(decodeURIComponent);
  const defaultName = store.catalog.game ? "debugger" : "catalog";
  const screenName = Object.hasOwn(SCREENS, requestedName) ? requestedName : defaultName;
  if (screenName !== state.screenName) SCREENS[state.screenName]?.close?.();
  SCREENS[screenName].open(routeArguments);
  updateState(state, { screenName });
}

function toggleTheme() {
  const { dataset } = document.documentElement;
  const currentTheme =
    dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches && "dark");
  localStorage.theme = dataset.theme = currentTheme === "dark" ? "light" : "dark";
  redraw();
}

const revertEdit = (direction) =>
  runWithErrorToast(async () => {
    const { label, rename } = await callApi("edit/revert", { direction });
    showToast(`${direction === "undo" ? "Undid" : "Redid"}: ${label}.`, "good");
    if (rename && location.hash === buildRouteUrl(state.screenName, rename[0], rename[1]))
      location.replace(buildRouteUrl(state.screenName, rename[0], rename[2]));
  });

const reloadGame = () =>
  runWithErrorToast(async () => {
    await callApi("game/reload", {});
    showToast("The game now runs the saved assets.", "good");
  });

function handleKeyDown(event) {
  const isUndoKey = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "z";
  // In the editor and in a text field, the key must not revert a file.
  if (isUndoKey && state.screenName !== "edit" && !event.target.matches("input")) {
    event.preventDefault();
    revertEdit(event.shiftKey ? "redo" : "undo");
  } else SCREENS[state.screenName]?.handleKeyDown?.(event);
}

function renderHeader() {
  const { title, errors, notes, history, path, game } = store.catalog;
  const renderTab = ([name, screen]) =>
    h(
      "a",
      { href: buildRouteUrl(name), "aria-current": name === state.screenName && "page" },
      screen.title,
    );
  const renderRevertButton = (direction, text) =>
    h(
      "button.compact",
      {
        disabled: !history[direction],
        title: history[direction] ? `${text}: ${history[direction]}` : "",
        onclick: () => revertEdit(direction),
      },
      text,
    );
  const bakeStatus = errors
    ? formatCount(errors, "error")
    : notes
      ? `Baked, ${formatCount(notes, "note")}`
      : "Baked";
  return h(
    "header",
    { id: "top" },
    h("div.brand", h("img", { src: "icon.svg", alt: "" }), h("b", "Prowess"), h("span", title)),
    h("nav", Object.entries(SCREENS).map(renderTab)),
    path &&
      game === "attached" &&
      h(
        "button.compact",
        { onclick: reloadGame, title: "Reload the game with the saved assets" },
        "Send to the game",
      ),
    path && [renderRevertButton("undo", "Undo"), renderRevertButton("redo", "Redo")],
    h(
      "a.pill",
      {
        href: buildRouteUrl("catalog", "report"),
        id: "bake",
        class: errors ? "bad" : notes ? "warn" : "good",
      },
      bakeStatus,
    ),
    h("button.borderless", { onclick: toggleTheme, "aria-label": "Switch light and dark" }, "◐"),
  );
}

function renderBanner() {
  const { errors, problems, partial, has_baked: hasBaked } = store.catalog;
  if (!state.isConnected)
    return "The studio has stopped. Start it again, and open the new address.";
  if (!errors) return null;
  const consequence = !hasBaked
    ? "there is nothing to show yet"
    : partial
      ? "this is only the part that does"
      : "this is the last catalog that did";
  return [
    h("b", `The files do not bake, so ${consequence}. `),
    [problems[0].file, problems[0].line].filter(Boolean).join(":"),
    ` ${problems[0].cause} `,
    h("a", { href: buildRouteUrl("catalog", "report") }, "See the report"),
  ];
}

async function loadCatalog() {
  const loadNumber = ++state.loadCount;
  const [catalog, schema] = await Promise.all([
    callApi("catalog"),
    store.schema ?? callApi("schema"),
  ]);
  if (loadNumber !== state.loadCount) return;
  Object.assign(store, { catalog, schema });
  document.title = `${catalog.title} · Prowess Studio`;
  const lists = ["effects", "abilities", "tags", "attributes"].map((kind) => [
    kind,
    getAssetNames(kind),
  ]);
  // Preact skips an element that is the same object as in the last render.
  state.datalists = h(
    "div",
    { hidden: true },
    [...lists, ["buttons", catalog.buttons]].map(([id, values]) =>
      h(
        "datalist",
        { id },
        values.map((value) => h("option", { value })),
      ),
    ),
  );
  applyRoute();
}

mountApp(
  () =>
    state.screenName && [
      renderHeader(),
      h("div", { id: "banner", role: "status" }, renderBanner()),
      h("main", { id: "screen", key: state.screenName }, SCREENS[state.screenName].render()),
      renderToast(),
      state.datalists,
    ],
);
if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
addEventListener("hashchange", applyRoute);
addEventListener("keydown", handleKeyDown);

const revisionStream = new EventSource("api/presence");
revisionStream.onmessage = () => {
  state.isConnected = true;
  runWithErrorToast(loadCatalog);
};
revisionStream.onerror = () => updateState(state, { isConnected: false });
