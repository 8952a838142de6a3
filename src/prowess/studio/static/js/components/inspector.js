// The inspector panel: the selected actor's attributes, abilities, effects, tags and montages.

import { renderCard, renderEmptyMessage, h, renderMeter, formatNumber, redraw } from "../dom.js";
import { renderAssetLink, getAssetNames } from "../store.js";
import { renderMontageHeading, renderTimeline } from "./charts.js";
import { getTeamClass } from "./world_client.js";

const OPERATOR_SYMBOLS = { add: "+", multiply: "×", compound: "×", divide: "÷", override: "=" };
const MAX_VISIBLE_EFFECTS = 100;
const collapsedGroups = new Set();

function renderAttributeBreakdown(attribute) {
  const renderLine = (amount, ...description) =>
    h("p.row", h("code.amount", amount), h("span", description));
  const { base, derived, modifiers, unclamped, min, max } = attribute;
  const bounds = [
    min !== null && `at least ${formatNumber(min)}`,
    max !== null && `at most ${formatNumber(max)}`,
  ];
  const limits = bounds.filter(Boolean).join(", ");
  const renderModifier = ({ operation, amount, effect, source, counts }) =>
    renderLine(
      operation === "add" && amount < 0
        ? formatNumber(amount)
        : OPERATOR_SYMBOLS[operation] + formatNumber(amount),
      renderAssetLink("effects", effect),
      h("span.muted", ` ${operation}, from ${source}`),
      !counts && h("span.pill.warn", "outdone"),
    );
  return h(
    "div.breakdown",
    renderLine(formatNumber(base), derived ? "base, derived from other attributes" : "base"),
    modifiers.map(renderModifier),
    unclamped !== null && renderLine(formatNumber(unclamped), "before the clamp"),
    renderLine(
      formatNumber(attribute.current),
      "current",
      limits && h("span.muted", ` (${limits})`),
    ),
  );
}

function renderAttributeRow(client, attribute) {
  const { name, current, base, min, max } = attribute;
  const { plots } = client.query;
  const isPinned = plots.includes(name);
  const isExpanded = client.expandedAttributes.has(name);
  const toggleExpanded = () => {
    client.expandedAttributes[isExpanded ? "delete" : "add"](name);
    redraw();
  };
  const togglePinned = () =>
    client.updateQuery({
      plots: isPinned ? plots.filter((plotName) => plotName !== name) : [...plots, name].slice(-4),
    });
  return h(
    "div.attribute",
    h(
      "div.row",
      h(
        "button.attribute-toggle",
        { "aria-expanded": isExpanded, onclick: toggleExpanded },
        h("span.name", name),
        max === null ? h("span") : renderMeter(current - (min ?? 0), max - (min ?? 0)),
        h(
          "span.value",
          current !== base && h("small", `${formatNumber(base)} → `),
          h(
            "b",
            { class: current > base ? "increased" : current < base && "decreased" },
            formatNumber(current),
          ),
        ),
      ),
      h(
        "button.borderless.pin",
        {
          "aria-pressed": isPinned,
          "aria-label": `Plot ${name}`,
          title: "Plot it",
          onclick: togglePinned,
        },
        "∿",
      ),
    ),
    isExpanded && renderAttributeBreakdown(attribute),
  );
}

function renderEffectRow(effect, performAction) {
  const { name, stacks, level, source, remaining, duration, next_period: nextPeriod, off } = effect;
  const details = [
    `from ${source}`,
    level !== 1 && `level ${level}`,
    nextPeriod !== null && !off && `next in ${formatNumber(nextPeriod)} s`,
  ];
  return h(
    "div.entry",
    { class: off && "off" },
    h(
      "p.row",
      renderAssetLink("effects", name),
      stacks > 1 && h("span.pill", `×${stacks}`),
      h("small.grow", details.filter(Boolean).join(" · ")),
      h("span.value", remaining === null ? "∞" : `${formatNumber(remaining)} s`),
      performAction &&
        h(
          "button.borderless",
          { "aria-label": `Remove ${name}`, onclick: () => performAction({ remove: name }) },
          "×",
        ),
    ),
    remaining !== null && renderMeter(remaining, duration, "effects"),
    off && h("p.reason", `Off: ${off}`),
  );
}

function renderAbilityRow(ability, performAction) {
  const { name, level, charges, cooldown, refusal, runs } = ability;
  const [label, action] = runs.length ? ["Cancel", { cancel: name }] : ["Fire", { activate: name }];
  return h(
    "div.entry",
    h(
      "p.row",
      renderAssetLink("abilities", name),
      h("small", `level ${level}`, charges !== null && ` · charges: ${charges}`),
      h("span.grow.status", { class: refusal ? "reason" : "ready" }, refusal ?? "ready"),
      performAction &&
        h(
          "button.compact",
          { "aria-label": `${label} ${name}`, onclick: () => performAction(action) },
          label,
        ),
    ),
    cooldown > 0 && renderMeter(cooldown, ability.cooldown_length || cooldown, "abilities"),
    runs.map((run) =>
      h(
        "p.waits",
        `Running for ${formatNumber(run.elapsed)} s, waiting for ${run.waits.join("; or ")}`,
      ),
    ),
  );
}

function renderTagRow({ name, count, granters }) {
  return h(
    "p.row.entry",
    renderAssetLink("tags", name),
    count > 1 && h("span.pill", `×${count}`),
    h("small.grow.status", `from ${granters.join(", ")}`),
  );
}

function renderMontageRow({ timeline: montage, position, section, rate, paused }) {
  const details = [
    section,
    `${formatNumber(position)} s`,
    rate !== 1 && `${formatNumber(rate)}×`,
    paused && "paused",
  ];
  const status = h("span.grow.status", details.filter(Boolean).join(" · "));
  return h("div.entry", renderMontageHeading(montage, status), renderTimeline(montage, position));
}

/** Render the inspector. With `performAction(action)`, add buttons that send actor requests. */
export function renderInspector(client, performAction) {
  const { actor, target, population } = client.view;
  if (!actor) {
    const message = !population
      ? "There is nobody here yet."
      : "That actor is not here at this frame. Choose another.";
    return renderCard("Actor", renderEmptyMessage(message));
  }
  const [x, , z] = actor.position;
  const effects = actor.effects.filter((effect) => !effect.is_cooldown);
  const renderGroup = (title, rows, count = rows.length) => {
    const isExpanded = !collapsedGroups.has(title);
    const onclick = () => {
      collapsedGroups[isExpanded ? "add" : "delete"](title);
      redraw();
    };
    const toggleButton = h(
      "button.group-toggle",
      { "aria-expanded": isExpanded, onclick },
      title,
      h("span.count", count),
    );
    return h("div.group", h("h2", toggleButton), isExpanded && rows);
  };
  return h(
    "section.card.actor",
    h(
      "header",
      h(
        "div.row",
        h("i.dot", { class: getTeamClass(actor.team, client.view) }),
        h("h1.grow", actor.label),
        actor.kind && renderAssetLink("actors", actor.kind),
      ),
      h(
        "small",
        `${actor.team ? `Team ${client.view.teams?.[actor.team - 1] ?? actor.team}` : "No team"} · at ${formatNumber(x)}, ${formatNumber(z)}`,
        !actor.enabled && " · disabled",
        target && ` · target: ${target.label}`,
      ),
    ),
    renderGroup(
      "Attributes",
      actor.attributes.map((attribute) => renderAttributeRow(client, attribute)),
    ),
    renderGroup(
      "Abilities",
      actor.abilities.map((ability) => renderAbilityRow(ability, performAction)),
    ),
    renderGroup(
      "Effects",
      effects.slice(0, MAX_VISIBLE_EFFECTS).map((effect) => renderEffectRow(effect, performAction)),
      effects.length,
    ),
    renderGroup("Tags", actor.tags.map(renderTagRow)),
    getAssetNames("montages").length > 0 &&
      renderGroup("Montages", actor.montages.map(renderMontageRow)),
  );
}
