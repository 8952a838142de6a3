// The layout that the debugger and the sandbox share. Each supplies its own left column.

import { createElement, h, formatNumber } from "../dom.js";
import { renderInspector } from "./inspector.js";
import { renderPlot } from "./charts.js";
import { renderCombatLog } from "./combat_log.js";
import { WorldMap } from "./map.js";
import { createPlaybackControls } from "./playback_controls.js";

function renderAttributePlots({ plots, time, frame, last_frame: lastFrame }) {
  return plots.map(({ name, times, values }) => {
    const currentValue =
      values[
        Math.max(
          times.findLastIndex((sampleTime) => sampleTime <= time),
          0,
        )
      ];
    return h(
      "figure.card",
      h("figcaption", name, h("b", formatNumber(currentValue))),
      renderPlot(times, values, {
        unit: " s",
        cursor: frame < lastFrame ? time : null,
        maxTickCount: 3,
      }),
    );
  });
}

const controlsByClient = new Map();
export const getPlaybackControls = (client) => {
  if (!controlsByClient.has(client)) controlsByClient.set(client, createPlaybackControls(client));
  return controlsByClient.get(client);
};

/** `renderTools()` returns the left column. `performAction(action, actorId)` enables editing. */
export function renderWorldLayout(client, renderTools, performAction) {
  const { view } = client;
  // A request acts on the present, so a past frame offers none.
  const act = view?.frame === view?.last_frame ? performAction : undefined;
  const moveActor = act && ((id, x, z) => act({ move_to: [x, z] }, id));
  return h(
    "div.screen.world-layout",
    { key: client.name },
    h("div.playback-controls", getPlaybackControls(client).render()),
    view && [
      h("aside.tools", renderTools()),
      h(
        "div.center-column",
        createElement(WorldMap, { client, moveActor, key: view.epoch }),
        h("div.plots", renderAttributePlots(view)),
        h("section.card.log", renderCombatLog(client)),
      ),
      h("aside.inspector", renderInspector(client, act)),
    ],
  );
}
