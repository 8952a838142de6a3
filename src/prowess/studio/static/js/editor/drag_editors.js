// Curves and montage timelines that are edited by dragging, or with the arrow keys.

import { Component, createElement, formatNumber, formatPercent, h } from "../dom.js";
import { computeTicks } from "../components/charts.js";

const roundToStep = (value, step) => Number((Math.round(value / step) * step).toPrecision(12));
const getStep = (span) => 10 ** Math.floor(Math.log10(span / 40));
const clampValue = (value, min, max) => Math.min(Math.max(value, min), max);
const ARROW_DIRECTIONS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

/** Return a handle's listeners. `onDrag` gets the offset as fractions of the enclosing area. */
function createHandleListeners(onDrag, onArrow, onEnd) {
  return {
    type: "button",
    onpointerdown(event) {
      const handle = event.currentTarget;
      const { width, height } = handle.closest(".drag-area").getBoundingClientRect();
      const controller = new AbortController();
      const options = { signal: controller.signal };
      // The listeners keep the values from the start of the drag, across redraws.
      const handleMove = ({ clientX, clientY }) =>
        onDrag((clientX - event.clientX) / width, (event.clientY - clientY) / height);
      handle.setPointerCapture(event.pointerId);
      handle.addEventListener("pointermove", handleMove, options);
      handle.addEventListener(
        "lostpointercapture",
        () => {
          controller.abort();
          onEnd?.();
        },
        options,
      );
    },
    onkeydown(event) {
      const direction = ARROW_DIRECTIONS[event.key];
      if (!direction) return;
      event.preventDefault();
      onArrow(...direction.map((sign) => sign * (event.shiftKey ? 10 : 1)));
    },
  };
}

/** Its props are `points` as [level, value] pairs, `onChange(points)` and `movesLevels`. */
class CurveEditor extends Component {
  state = { frozenBounds: null };

  render({ points, onChange, movesLevels }, { frozenBounds }) {
    const values = points.map(([, value]) => value);
    const [min, max] = [Math.min(...values), Math.max(...values)];
    const margin = (max - min) * 0.3 || Math.abs(max) * 0.5 || 1;
    // The axes stay fixed during a drag, so that the point follows the pointer.
    const bounds = frozenBounds ?? [
      points[0][0],
      Math.max(points.at(-1)[0], points[0][0] + 1),
      min - margin,
      max + margin,
    ];
    const [left, right, bottom, top] = bounds;
    const step = getStep(top - bottom);
    const getX = (level) => clampValue(((level - left) / (right - left)) * 100, 0, 100);
    const getY = (value) => clampValue(((top - value) / (top - bottom)) * 100, 0, 100);
    const movePoint = (index, levelOffset, valueOffset) => {
      const [level, value] = points[index];
      const newLevel = level + (movesLevels ? Math.round(levelOffset) : 0);
      const isInOrder =
        newLevel > (points[index - 1]?.[0] ?? 0) && newLevel < (points[index + 1]?.[0] ?? Infinity);
      const newValue = Number((value + roundToStep(valueOffset, step)).toPrecision(12));
      onChange(points.with(index, [isInOrder ? newLevel : level, newValue]));
    };
    const renderPoint = ([level, value], index) =>
      h("button.point", {
        "aria-label": `Point at level ${level}`,
        title: `Level ${level}: ${value}`,
        style: { left: `${getX(level)}%`, top: `${getY(value)}%` },
        ...createHandleListeners(
          (x, y) => {
            this.setState({ frozenBounds: bounds });
            movePoint(index, x * (right - left), y * (top - bottom));
          },
          (x, y) => movePoint(index, x, y * step),
          () => this.setState({ frozenBounds: null }),
        ),
      });
    return h(
      "div.plot.drag-area",
      computeTicks(bottom, top, 4).map((value) =>
        h("div.gridline", { style: { top: `${getY(value)}%` } }, h("span", formatNumber(value))),
      ),
      computeTicks(left, right, 6)
        .filter(Number.isInteger)
        .map((level) => h("span.tick", { style: { left: `${getX(level)}%` } }, `L${level}`)),
      h(
        "svg",
        { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
        h("polyline", { points: points.map(([x, y]) => `${getX(x)},${getY(y)}`).join(" ") }),
      ),
      h("div", points.map(renderPoint)),
    );
  }
}

/** Render the editor of a magnitude's `levels` or `curve`, if it has only valid numbers. */
export function renderCurveEditor(form, onChange) {
  const { levels, curve } = form;
  const points = levels
    ? levels.map((value, index) => [index + 1, value])
    : Object.entries(curve ?? {})
        .map(([level, value]) => [Number(level || NaN), value])
        .sort(([a], [b]) => a - b);
  if (!points.length || !points.flat().every(Number.isFinite)) return null;
  const handleChange = (newPoints) =>
    onChange(
      levels
        ? { ...form, levels: newPoints.map(([, value]) => value) }
        : { ...form, curve: Object.fromEntries(newPoints) },
    );
  return createElement(CurveEditor, { points, onChange: handleChange, movesLevels: !levels });
}

/** Render the sections, notifies and windows of `montage`, which lasts `length` seconds. */
export function renderTimelineEditor(montage, length, onChange) {
  const step = getStep(length);
  const toPercent = (time) => formatPercent(time, length);

  /** Return the listeners that move the times under `keys` of one entry together. */
  function createMover(list, index, keys) {
    const entry = montage[list][index];
    const minOffset =
      keys.includes("from") || "at" in entry ? -entry[keys[0]] : entry.from + step - entry.to;
    const maxOffset =
      keys.includes("to") || "at" in entry
        ? length - entry[keys.at(-1)]
        : entry.to - step - entry.from;
    const moveBy = (seconds) => {
      const offset = clampValue(roundToStep(seconds, step), minOffset, maxOffset);
      const times = keys.map((key) => [key, Number((entry[key] + offset).toFixed(9))]);
      onChange({
        ...montage,
        [list]: montage[list].with(index, { ...entry, ...Object.fromEntries(times) }),
      });
    };
    return createHandleListeners(
      (x) => moveBy(x * length),
      (x) => moveBy(x * step),
    );
  }

  const renderRows = (list, className, renderHandles) =>
    (montage[list] ?? []).map((entry, index) => {
      const times = [entry.at ?? entry.from, entry.at ?? entry.to];
      return (
        times.every(Number.isFinite) && [
          h("span.title", h("b", entry.name), ` ${[...new Set(times)].join("–")} s`),
          h("div.track.drag-area", { class: className }, renderHandles(entry, index)),
        ]
      );
    });
  const renderHandle = (label, time, listeners) =>
    h("button.handle", {
      "aria-label": label,
      title: label,
      style: { left: toPercent(time) },
      ...listeners,
    });
  return h(
    "div.timeline.timeline-editor",
    h("span.title"),
    h(
      "div.track.ruler",
      computeTicks(0, length, 5).map((time) =>
        h("span.tick", { style: { left: toPercent(time) } }, `${formatNumber(time)} s`),
      ),
    ),
    renderRows("sections", "abilities", ({ name, at }, index) =>
      renderHandle(`Section ${name}`, at, createMover("sections", index, ["at"])),
    ),
    renderRows("notifies", "effects", ({ name, at }, index) =>
      renderHandle(`Notify ${name}`, at, createMover("notifies", index, ["at"])),
    ),
    renderRows("notify_states", "states", ({ name, from, to }, index) => [
      h("button.bar", {
        "aria-label": `Window ${name}`,
        style: { left: toPercent(from), width: toPercent(to - from) },
        ...createMover("notify_states", index, ["from", "to"]),
      }),
      renderHandle(`Start of ${name}`, from, createMover("notify_states", index, ["from"])),
      renderHandle(`End of ${name}`, to, createMover("notify_states", index, ["to"])),
    ]),
  );
}
