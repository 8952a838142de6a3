// The sandbox screen: manual actions, scenario stepping, and export as a new scenario.

import {
  renderCard,
  formatCount,
  renderField,
  h,
  renderInput,
  formatNumber,
  renderSelect,
  showToast,
  createSubmitHandler,
  updateState,
} from "../dom.js";
import { getWorldClient } from "../components/world_client.js";
import { getPlaybackControls, renderWorldLayout } from "../components/world_layout.js";
import { buildRouteUrl, getAssetNames, store } from "../store.js";

// For each action: its label, the list that supplies its argument, and its numeric parameter.
const ACTIONS = {
  apply: ["Apply effect", "effects", "level"],
  remove: ["Remove effect", "effects"],
  activate: ["Fire ability", "abilities", "level"],
  grant: ["Grant ability", "abilities", "level"],
  revoke: ["Revoke ability", "abilities"],
  commit: ["Commit ability", "abilities"],
  end: ["End ability", "abilities"],
  add_tag: ["Add tag", "tags"],
  remove_tag: ["Remove tag", "tags"],
  send: ["Send event", "tags", "magnitude"],
  set_base: ["Set attribute", "attributes", "value"],
  press: ["Press button", "buttons"],
  release: ["Release button", "buttons"],
  aim: ["Aim at the target", null],
  advance: ["Advance its clock", null, "seconds"],
  despawn: ["Despawn", null],
};
const client = getWorldClient("sandbox");
const form = {
  kind: "",
  count: "1",
  team: "",
  action: "apply",
  argument: "",
  amount: "",
  values: "",
  name: "",
  omitsSummons: false,
};
const createFieldSetter = (key) => (value) => updateState(form, { [key]: value });
const isInPast = () => client.view.frame < client.view.last_frame;

const performAction = (action, actor = client.query.actor) =>
  client.sendRequest("act", { actor, other: client.query.target, action });

/** Spawn actors. The first becomes the selected actor, and the next its target. */
async function spawnActors() {
  const { kind, count, team } = form;
  const { actor, target } = client.view;
  const id = await client.sendRequest("spawn", {
    kind,
    count: Number(count),
    team: team ? Number(team) : null,
  });
  if (id) client.updateQuery(actor ? { target: target?.id ?? id } : { actor: id });
}

async function openScenario(name, frame = 0) {
  if (name !== client.view?.scenario?.name)
    Object.assign(client.query, { actor: null, target: null });
  await client.sendRequest("open", { name, frame });
}

function submitActionForm() {
  const { action: actionName, argument, amount } = form;
  const parameterName = ACTIONS[actionName][2];
  if (actionName === "despawn") return performAction({ despawn: true });
  if (actionName === "aim") return performAction({ aim: client.view.target?.label ?? "" });
  if (actionName === "advance") return performAction({ advance: Number(amount) });
  if (actionName === "set_base") return performAction({ set_base: { [argument]: Number(amount) } });
  const pairs =
    parameterName === "level" && actionName !== "grant"
      ? form.values.split(",").filter((pair) => pair.trim())
      : [];
  const invalidPair = pairs.find(
    (pair) => !/^[^=]*\S[^=]*=\s*\S+\s*$/.test(pair) || Number.isNaN(Number(pair.split("=")[1])),
  );
  if (invalidPair)
    return showToast(`Write a caller value as Damage=5, not "${invalidPair.trim()}".`, "bad");
  const values = Object.fromEntries(
    pairs.map((pair) => pair.split("=")).map(([key, value]) => [key.trim(), Number(value)]),
  );
  performAction({
    [actionName]: argument,
    values,
    ...(parameterName && amount !== "" && { [parameterName]: Number(amount) }),
  });
}

async function saveScenario() {
  const saved = await client.sendRequest("save", {
    name: form.name,
    omits_summons: form.omitsSummons,
  });
  if (!saved) return;
  const caveat =
    " It ends differently from the sandbox, as a scenario has every actor and today's assets from its start.";
  showToast(`Saved to ${saved.file}.${saved.exact ? "" : caveat}`, saved.exact ? "good" : "warn");
  updateState(form, { name: "", omitsSummons: false });
}

function renderSpawnCard() {
  const kinds = getAssetNames("actors");
  if (!kinds.includes(form.kind)) form.kind = kinds[0] ?? "";
  return renderCard(
    "Spawn",
    h(
      "form.stack",
      { onsubmit: createSubmitHandler(spawnActors) },
      renderSelect(kinds, form.kind, createFieldSetter("kind"), { "aria-label": "Kind to spawn" }),
      h(
        "div.row",
        renderInput(form.count, createFieldSetter("count"), {
          type: "number",
          min: 1,
          required: true,
          max: 500,
          class: "short",
          "aria-label": "How many",
          title: "How many",
        }),
        renderInput(form.team, createFieldSetter("team"), {
          type: "number",
          class: "grow",
          placeholder: "Team",
          "aria-label": "Team",
        }),
        h("button", { disabled: !kinds.length || isInPast() }, "Spawn"),
      ),
    ),
  );
}

function renderActionCard() {
  const { listed, actor, target } = client.view;
  const [, list, parameterName] = ACTIONS[form.action];
  const actorLabels = new Map(listed.id.map((id, index) => [id, listed.label[index]]));
  for (const selected of [actor, target])
    if (selected) actorLabels.set(selected.id, selected.label);
  const renderActorSelect = (role, selected) =>
    renderSelect([["", "Nobody"], ...actorLabels], selected?.id ?? "", (id) =>
      client.updateQuery({ [role]: id || null }),
    );
  const otherRole = { apply: "Source", send: "Instigator" }[form.action];
  const selectAction = (actionName) => {
    Object.assign(form, {
      argument: ACTIONS[actionName][1] === list ? form.argument : "",
      amount: "",
    });
    createFieldSetter("action")(actionName);
  };
  return renderCard(
    "By hand",
    h(
      "form.stack",
      { onsubmit: createSubmitHandler(submitActionForm) },
      h(
        "div.two-columns",
        renderField("Actor", renderActorSelect("actor", actor)),
        renderField(
          otherRole ? `Target, ${otherRole.toLowerCase()}` : "Target",
          renderActorSelect("target", target),
        ),
      ),
      renderSelect(
        Object.entries(ACTIONS).map(([actionName, [text]]) => [actionName, text]),
        form.action,
        selectAction,
        { "aria-label": "Action" },
      ),
      h(
        "div.row",
        list &&
          renderInput(form.argument, createFieldSetter("argument"), {
            list,
            required: true,
            class: "grow",
            placeholder: `From the ${list}`,
            "aria-label": "Which",
          }),
        parameterName &&
          renderInput(form.amount, createFieldSetter("amount"), {
            type: "number",
            step: "any",
            required: ["value", "seconds"].includes(parameterName),
            class: "short",
            placeholder: parameterName,
            "aria-label": parameterName,
          }),
      ),
      h(
        "div.row",
        ["apply", "activate"].includes(form.action) &&
          renderInput(form.values, createFieldSetter("values"), {
            class: "grow",
            placeholder: "Values, as A=5",
            "aria-label": "Caller values",
          }),
        h("button.primary", { disabled: !actor || isInPast() }, "Do it"),
      ),
    ),
  );
}

function renderMomentRow(moment, { name, played }) {
  const { frame, at, failures, checks } = moment;
  const [icon, state] =
    frame >= played ? ["○", "pending"] : failures.length ? ["✕", "failed"] : ["✓", "passed"];
  return h(
    "button.moment",
    { class: state, title: "Play to here", onclick: () => openScenario(name, frame + 1) },
    h("b", { "aria-label": state }, icon),
    h("span.value", `${formatNumber(at)} s`),
    h(
      "span",
      moment.do.map((text) => h("span", text)),
      checks.length > 0 && h("small", `checks ${checks.join(", ")}`),
      failures.map((text) => h("span.reason", text)),
    ),
  );
}

function renderScenarioCard() {
  const { scenario, population } = client.view;
  const failureCount = scenario?.moments.flatMap((moment) => moment.failures).length;
  const statusBadge = failureCount
    ? h("span.pill.bad", formatCount(failureCount, "failure"))
    : scenario?.done && h("span.pill.good", "Passed");
  return renderCard(
    ["Scenario", statusBadge],
    h(
      "div.row",
      renderSelect(
        [["", "Free play"], ...getAssetNames("scenarios")],
        scenario?.name ?? "",
        (name) => openScenario(name || null),
        { class: "grow", "aria-label": "Scenario" },
      ),
      h(
        "button",
        { onclick: () => openScenario(scenario?.name ?? null) },
        scenario ? "Restart" : "Empty",
      ),
    ),
    h(
      "div.moments",
      scenario?.moments.map((moment) => renderMomentRow(moment, scenario)),
    ),
    client.view.summon_action_count > 0 &&
      h(
        "label.row.reason",
        h("input", {
          type: "checkbox",
          checked: form.omitsSummons,
          onchange: (event) => updateState(form, { omitsSummons: event.target.checked }),
        }),
        `Save without ${formatCount(client.view.summon_action_count, "action")} on summons`,
      ),
    store.catalog.path &&
      h(
        "form.row",
        { onsubmit: createSubmitHandler(saveScenario) },
        renderInput(form.name, createFieldSetter("name"), {
          required: true,
          class: "grow",
          placeholder: "Save as a new scenario",
          "aria-label": "New scenario's name",
        }),
        h("button", { disabled: !population }, "Save"),
      ),
  );
}

function renderTools() {
  const cards = [renderSpawnCard(), renderActionCard(), renderScenarioCard()];
  return client.view.scenario ? cards.reverse() : cards;
}

export const sandboxScreen = {
  title: "Sandbox",
  // Other screens link here with a command in the URL, which a page reload must not repeat.
  async open([command, name]) {
    history.replaceState(null, "", buildRouteUrl("sandbox"));
    Object.assign(client.query, { kind: "", tag: "", text: "" });
    client.start();
    if (command === "open") await openScenario(name);
    if (command === "spawn") {
      const target = client.query.target ?? client.query.actor;
      const id = await client.sendRequest("spawn", { kind: name });
      if (id) client.updateQuery({ actor: id, target });
    }
  },
  close: () => client.stop(),
  handleKeyDown: (event) => getPlaybackControls(client).handleKeyDown(event),
  render: () => renderWorldLayout(client, renderTools, performAction),
};
