// The combat log, newest frame first.

import { formatCount, renderEmptyMessage, h, redraw, renderInput } from "../dom.js";

const KIND_LABELS = {
  ability: "Abilities",
  hit: "Hits",
  change: "Changes",
  effect: "Effects",
  proc: "Procs",
  refusal: "Refusals",
  event: "Events",
  cue: "Cues",
  montage: "Montages",
};
const MAX_VISIBLE_ENTRIES = 150;
const filter = { text: "", selectedActorOnly: false, kinds: new Set() };

/** Put the newest frame first. Within a frame, causes stay above their consequences. */
const orderNewestFirst = (entries) => entries.toSorted((a, b) => b.frame - a.frame);

export function renderCombatLog(client) {
  const { view, query } = client;
  const withRedraw = (callback) => (value) => {
    callback(value);
    redraw();
  };
  const words = filter.text.toLowerCase().split(/\s+/);
  const matchesFilter = ({ kind, text, actors }) =>
    (!filter.kinds.size || filter.kinds.has(kind)) &&
    (!filter.selectedActorOnly || actors.includes(query.actor)) &&
    words.every((word) => text.toLowerCase().includes(word));
  const entries = client.log.filter((entry) => entry.frame <= view.frame && matchesFilter(entry));
  const skippedNote =
    view.skipped_log_frame_count > 0 &&
    `; ${formatCount(view.skipped_log_frame_count, "frame")} skipped for speed`;
  const renderChip = (text, isPressed, toggle) =>
    h("button.chip", { "aria-pressed": isPressed, onclick: withRedraw(toggle) }, text);
  const isSaved = (frame) =>
    frame === view.last_frame ||
    view.saved_frames.some(([first, last]) => first <= frame && frame <= last);
  const renderEntry = (entry) =>
    h(
      "p.log-entry",
      { class: entry.kind, key: entry.number, "data-depth": entry.depth },
      h(
        "button.borderless",
        {
          disabled: !isSaved(entry.frame),
          title: isSaved(entry.frame) ? "Go to this frame" : "This frame is no longer kept",
          onclick: () => client.sendControl({ do: "scrub", frame: entry.frame }),
        },
        entry.time.toFixed(2),
      ),
      entry.depth > 0 && h("i.branch", { style: { width: `${Math.min(entry.depth, 10) * 14}px` } }),
      h("i.dot"),
      h("span", entry.text),
    );
  return [
    h(
      "div.row",
      h(
        "h2.grow",
        "Combat log",
        view.is_log_filtered && h("small", "Only the chosen actor's", skippedNote),
      ),
      renderInput(
        filter.text,
        withRedraw((text) => (filter.text = text)),
        { type: "search", placeholder: "Filter", "aria-label": "Filter the log" },
      ),
    ),
    h(
      "div.chips",
      renderChip(
        "This actor",
        filter.selectedActorOnly,
        () => (filter.selectedActorOnly = !filter.selectedActorOnly),
      ),
      Object.entries(KIND_LABELS).map(([kind, text]) =>
        renderChip(
          text,
          filter.kinds.has(kind),
          () => filter.kinds.delete(kind) || filter.kinds.add(kind),
        ),
      ),
    ),
    h(
      "div.log-entries",
      entries.length
        ? orderNewestFirst(entries.slice(-MAX_VISIBLE_ENTRIES)).map(renderEntry)
        : renderEmptyMessage(client.log.length ? "Nothing matches." : "Nothing has happened yet."),
    ),
  ];
}
