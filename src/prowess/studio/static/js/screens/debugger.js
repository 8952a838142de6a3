// The debugger screen: actor search, the inspector, and the time per stage.

import {
  renderCard,
  renderEmptyMessage,
  h,
  renderInput,
  renderMeter,
  formatNumber,
  renderSelect,
} from "../dom.js";
import { getWorldClient, getTeamClass } from "../components/world_client.js";
import { getPlaybackControls, renderWorldLayout } from "../components/world_layout.js";
import { buildRouteUrl, getAssetNames, store } from "../store.js";

function renderActorSearch(client) {
  const { listed, matches, population } = client.view;
  const { text, kind, tag, actor } = client.query;
  const renderRow = (id, index) =>
    h(
      "button",
      {
        "aria-pressed": id === actor,
        onclick: (event) => client.updateQuery(event.shiftKey ? { target: id } : { actor: id }),
      },
      h("i.dot", { class: getTeamClass(listed.team[index], client.view) }),
      h("span.grow", listed.label[index]),
      listed.health_fraction && renderMeter(listed.health_fraction[index], 1),
    );
  const emptyMessage = population
    ? "No actor matches."
    : [
        "Nobody yet. ",
        client.name === "sandbox" &&
          h("a", { href: buildRouteUrl("sandbox") }, "Spawn someone in the sandbox."),
      ];
  return h(
    "section.card.actor-search",
    h(
      "h2",
      client.view.title ?? "Actors",
      h(
        "span.count",
        matches < population && `${formatNumber(matches)} of `,
        formatNumber(population),
      ),
    ),
    renderInput(text, (value) => client.updateQuery({ text: value }), {
      type: "search",
      placeholder: "Name or #number",
      "aria-label": "Find an actor",
    }),
    h(
      "div.two-columns",
      renderSelect(
        [["", "Any kind"], ...getAssetNames("actors")],
        kind,
        (value) => client.updateQuery({ kind: value }),
        {
          "aria-label": "Kind",
        },
      ),
      renderInput(tag, (value) => client.updateQuery({ tag: value }), {
        list: "tags",
        placeholder: "Any tag",
        "aria-label": "Tag",
      }),
    ),
    h("div.actor-list", matches ? listed.id.map(renderRow) : renderEmptyMessage(emptyMessage)),
  );
}

function renderStageProfile(profile) {
  const stageTimes = Object.entries(profile);
  const total = stageTimes.reduce((sum, [, seconds]) => sum + seconds, 0);
  const formatDuration = (seconds) =>
    total < 1e-3 ? `${Math.round(seconds * 1e6)} µs` : `${(seconds * 1e3).toFixed(2)} ms`;
  return renderCard(
    ["Time per stage", total > 0 && h("span.count", formatDuration(total))],
    total > 0
      ? h(
          "div.stages",
          stageTimes.map(([stage, seconds]) => [
            h("span", stage),
            renderMeter(seconds, total, "abilities"),
            h("span.value", formatDuration(seconds)),
          ]),
        )
      : renderEmptyMessage("Play or step to measure."),
  );
}

let client = null;

export const debuggerScreen = {
  title: "Debugger",
  open([worldName]) {
    client?.stop();
    client = getWorldClient(
      worldName === "fight" ? "fight" : store.catalog.game ? "game" : "sandbox",
    );
    client.start();
  },
  close: () => client.stop(),
  handleKeyDown: (event) => getPlaybackControls(client).handleKeyDown(event),
  render: () =>
    renderWorldLayout(client, () => [
      renderActorSearch(client),
      renderStageProfile(client.view.profile),
    ]),
};
