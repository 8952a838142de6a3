// The playback controls: play, pause, step and scrub.

import { formatCount, h, renderSelect } from "../dom.js";
import { store } from "../store.js";

const ICONS = {
  Play: "M4 2v12l10-6z",
  Pause: "M3 2h4v12H3zM9 2h4v12H9z",
  Step: "M3 3v10l8-5zM11 3h2v10h-2z",
  Back: "M13 3v10L5 8zM3 3h2v10H3z",
};
const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4].map((speed) => [String(speed), `${speed}×`]);

export function createPlaybackControls(client) {
  let targetFrame = null;

  // Only the newest position matters, so a drag keeps one request in flight.
  async function scrubToFrame(frame) {
    const isIdle = targetFrame === null;
    targetFrame = frame;
    if (!isIdle) return;
    for (let sentFrame = null; sentFrame !== targetFrame;)
      await client.sendControl({ do: "scrub", frame: (sentFrame = targetFrame) });
    targetFrame = null;
  }

  function handleKeyDown(event) {
    const command = { " ": client.view?.playing ? "pause" : "play", ",": "back", ".": "step" }[
      event.key
    ];
    const isTyping = event.target.matches("input:not([type=range]), select, textarea");
    if (!command || isTyping || (event.key === " " && event.target.matches("button"))) return;
    event.preventDefault();
    client.sendControl({ do: command });
  }

  function render() {
    const { view, error } = client;
    if (!view)
      return h(
        "span.muted",
        error ?? "Starting the world. The first time, this compiles the kernel.",
      );
    const isAttached = client.name === "game" && store.catalog.game === "attached";
    const renderButton = (name, key, options) =>
      h(
        "button.icon",
        {
          "aria-label": name,
          title: `${name} (${key})`,
          onclick: () => client.sendControl({ do: name.toLowerCase() }),
          ...options,
        },
        h("svg", { viewBox: "0 0 16 16" }, h("path", { d: ICONS[name] })),
      );
    const framesBehind = view.last_frame - view.frame;
    const isDragging = document.activeElement.matches("[type=range]:active");
    return [
      renderButton("Back", ",", { disabled: view.frame <= view.first_frame }),
      renderButton(view.playing ? "Pause" : "Play", "space", { class: "primary" }),
      renderButton("Step", "."),
      h(
        "span.clock",
        h("b", `${view.time.toFixed(2)} s`),
        ` frame ${view.frame.toLocaleString("en")}`,
      ),
      h("input.grow", {
        type: "range",
        "aria-label": "Scrub",
        title: "Scrub through recent frames",
        min: view.first_frame,
        max: view.last_frame,
        disabled: view.first_frame === view.last_frame,
        value: isDragging ? document.activeElement.value : String(view.frame),
        oninput: (event) => scrubToFrame(Number(event.target.value)),
      }),
      h(
        "span.pill.playback-status",
        { class: framesBehind ? "warn" : view.playing && "good" },
        framesBehind
          ? `${formatCount(framesBehind, "frame")} back`
          : view.playing
            ? "Live"
            : isAttached
              ? "Game held"
              : "Paused",
      ),
      framesBehind > 0 &&
        h("button", { onclick: () => scrubToFrame(view.last_frame) }, "Return to the present"),
      view.result && h("span.pill.good.result", view.result),
      view.is_large_world &&
        h(
          "label.row",
          { title: "Copies the whole world after every frame, which slows a large world" },
          h("input", {
            type: "checkbox",
            checked: view.saves_every_frame,
            onchange: (event) => client.sendControl({ saves_every_frame: event.target.checked }),
          }),
          "Keep every frame",
        ),
      !isAttached &&
        renderSelect(
          SPEEDS,
          String(view.speed),
          (speed) => client.sendControl({ speed: Number(speed) }),
          {
            "aria-label": "Speed",
          },
        ),
      (error || view.error_message) && h("span.pill.bad", error || view.error_message),
    ];
  }
  return { render, handleKeyDown };
}
