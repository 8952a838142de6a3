// Line plots, and montage timelines.

import { h, formatNumber, formatPercent } from "../dom.js";
import { renderAssetLink } from "../store.js";

/** Return round tick values from `low` to `high`, at most `maxIntervalCount` intervals apart. */
export function computeTicks(low, high, maxIntervalCount) {
  const minStep = (high - low) / maxIntervalCount || 1;
  const power = 10 ** Math.floor(Math.log10(minStep));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= minStep);
  const first = Math.ceil(low / step - 1e-9);
  const count = Math.min(Math.floor(high / step + 1e-9) - first + 1, maxIntervalCount + 1);
  return Array.from({ length: count || 0 }, (_, index) => (first + index) * step);
}

/** Render a line plot. Positions are percentages, so it fills any box without stretching text. */
export function renderPlot(
  xs,
  ys,
  { unit = "", prefix = "", showPoints = false, cursor = null, maxTickCount = 5 } = {},
) {
  const [left, right] = [xs[0], xs.at(-1) > xs[0] ? xs.at(-1) : xs[0] + 1];
  const [minY, maxY] = [Math.min(...ys), Math.max(...ys)];
  const margin = (maxY - minY) * 0.12 || Math.abs(maxY) * 0.1 || 1;
  const scaleX = (x) => ((x - left) / (right - left)) * 100;
  const scaleY = (y) => ((maxY + margin - y) / (maxY - minY + 2 * margin)) * 100;
  const points = xs.map((x, index) => `${scaleX(x)},${scaleY(ys[index])}`).join(" ");
  const xTicks = computeTicks(left, right, maxTickCount).filter(
    (x) => !showPoints || Number.isInteger(x),
  );
  return h(
    "div.plot",
    computeTicks(minY - margin, maxY + margin, 4).map((y) =>
      h("div.gridline", { style: { top: `${scaleY(y)}%` } }, h("span", formatNumber(y))),
    ),
    xTicks.map((x) =>
      h("span.tick", { style: { left: `${scaleX(x)}%` } }, prefix, formatNumber(x), unit),
    ),
    h(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
      h("polygon", { points: `0,100 ${points} ${scaleX(xs.at(-1))},100` }),
      h("polyline", { points: points }),
    ),
    showPoints &&
      xs.length <= 40 &&
      xs.map((x, index) =>
        h("span.point", {
          title: `${prefix}${formatNumber(x)}: ${formatNumber(ys[index])}`,
          style: { left: `${scaleX(x)}%`, top: `${scaleY(ys[index])}%` },
        }),
      ),
    cursor !== null &&
      h("div.playhead", { style: { left: formatPercent(cursor - left, right - left) } }),
  );
}

function formatSectionLink(section) {
  if (!section.next) return "";
  return section.next === section.name ? " ↻ loops" : ` → ${section.next}`;
}

/** Distribute `items` over the fewest rows in which none overlap. */
function packRows(items, getStart, getEnd) {
  const rows = [];
  for (const item of items.toSorted((a, b) => getStart(a) - getStart(b))) {
    const row = rows.find((existingRow) => getEnd(existingRow.at(-1)) <= getStart(item) + 1e-9);
    if (row) row.push(item);
    else rows.push([item]);
  }
  return rows;
}

export function renderTimeline(montage, playhead = null) {
  const { length, blend_in: blendIn, blend_out: blendOut } = montage;
  const toPercent = (time) => formatPercent(time, length);
  const renderBar = (kind, from, to, text) =>
    h(
      "span.bar",
      {
        class: kind,
        title: `${text}: ${formatNumber(from)} to ${formatNumber(to)} s`,
        style: { left: toPercent(from), width: toPercent(Math.min(to, length) - from) },
      },
      fitsBar(from, to, text) ? text : "",
    );
  // The name of a bar that is too short for it goes in a legend, instead of being cut off.
  const charactersPerTrack = playhead === null ? 52 : 30;
  const legend = [];
  function fitsBar(from, to, text) {
    const fits = ((Math.min(to, length) - from) / length) * charactersPerTrack >= text.length + 2;
    if (!fits) legend.push(h("span", h("b", text), ` ${formatNumber(from)}–${formatNumber(to)} s`));
    return fits;
  }
  const renderTracks = (title, rows, renderItem) =>
    rows.map((row, index) => [
      h("span.title", !index && title),
      h("div.track", row.map(renderItem)),
    ]);
  const labelDuration = length * (playhead === null ? 0.25 : 0.4);
  const isLabelFlipped = (notify) => notify.at > length - labelDuration;
  const getLabelStart = (notify) => notify.at - labelDuration * isLabelFlipped(notify);
  const renderNotify = (notify) =>
    h(
      "span.notify",
      {
        class: isLabelFlipped(notify) && "flipped",
        title: `${notify.name}: ${formatNumber(notify.at)} s`,
        style: { left: toPercent(notify.at) },
      },
      notify.name,
    );
  const blends = [
    blendIn > 0 && ["blend in", 0, blendIn, "blend in"],
    blendOut > 0 && ["blend out", Math.max(length - blendOut, 0), length, "blend out"],
  ].filter(Boolean);
  return h(
    "div.timeline",
    h("span.title"),
    h(
      "div.track.ruler",
      computeTicks(0, length, playhead === null ? 6 : 3).map((time) =>
        h("span.tick", { style: { left: toPercent(time) } }, `${formatNumber(time)} s`),
      ),
    ),
    renderTracks(
      "Clips",
      packRows(
        montage.clips,
        (clip) => clip.start,
        (clip) => clip.start + clip.length,
      ),
      (clip) =>
        renderBar(
          "clip",
          clip.start,
          clip.start + clip.length,
          clip.name + (clip.root_motion ? " · root motion" : ""),
        ),
    ),
    renderTracks(
      "Sections",
      packRows(
        montage.sections,
        (span) => span.from,
        (span) => span.to,
      ),
      (section) =>
        renderBar("section", section.from, section.to, section.name + formatSectionLink(section)),
    ),
    renderTracks(
      "Notifies",
      packRows(montage.notifies, getLabelStart, (notify) => getLabelStart(notify) + labelDuration),
      renderNotify,
    ),
    renderTracks(
      "States",
      packRows(
        montage.states,
        (span) => span.from,
        (span) => span.to,
      ),
      (state) =>
        renderBar("state", state.from, state.to, [state.name, ...state.grant_tags].join(" · ")),
    ),
    playhead === null &&
      renderTracks("Blend", blends.length ? [blends] : [], (blend) => renderBar(...blend)),
    playhead !== null &&
      h("div.overlay", h("div.playhead", { style: { left: toPercent(playhead) } })),
    legend.length > 0 && h("div.legend", legend),
  );
}

export const renderMontageHeading = (montage, ...children) =>
  h(
    "p.row",
    renderAssetLink("montages", montage.name),
    h("span.muted", `${montage.slot} slot`),
    children,
  );
