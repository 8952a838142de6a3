// Polls the server for one world's view, and holds the current query and the latest response.

import { redraw } from "../dom.js";
import { callApi, runWithErrorToast } from "../store.js";

const MAX_LOG_ENTRIES = 3000;
const PAUSED_POLL_INTERVAL_MS = 600;
const clients = {};

class WorldClient {
  constructor(name) {
    this.name = name;
    this.query = {
      actor: null,
      target: null,
      kind: "",
      tag: "",
      text: "",
      viewport: null,
      plots: [],
    };
    this.view = null;
    this.error = null;
    this.log = [];
    this.expandedAttributes = new Set();
    this.isActive = false;
  }

  /** Poll and redraw until `stop` is called. */
  start() {
    this.isActive = true;
    this.refresh();
  }

  stop() {
    this.isActive = false;
    clearTimeout(this.timer);
  }

  updateQuery(changes) {
    Object.assign(this.query, changes);
    redraw();
    this.refresh();
  }

  async sendRequest(endpoint, body) {
    const response = await runWithErrorToast(() => callApi(`${this.name}/${endpoint}`, body));
    this.refresh();
    return response;
  }

  sendControl(request) {
    return this.sendRequest("control", request);
  }

  /** Fetch the view. A call during a request schedules one more request after it. */
  async refresh() {
    clearTimeout(this.timer);
    this.needsRefresh = true;
    if (this.isFetching) return;
    this.isFetching = true;
    while (this.needsRefresh && this.isActive) {
      this.needsRefresh = false;
      if (!document.hidden || !this.view) await this.fetchView();
    }
    this.isFetching = false;
    const intervalMs = this.view?.playing
      ? this.view.is_large_world
        ? 400
        : 50
      : PAUSED_POLL_INTERVAL_MS;
    if (this.isActive)
      this.timer = setTimeout(
        () => this.refresh(),
        this.error ? PAUSED_POLL_INTERVAL_MS : intervalMs,
      );
  }

  async fetchView() {
    const cursor = { epoch: this.view?.epoch ?? "", log_after: this.log.at(-1)?.number ?? 0 };
    cursor.obstacle_key = this.view?.obstacle_key ?? "";
    try {
      const view = await callApi(`${this.name}/view`, { ...this.query, ...cursor });
      if (view.epoch !== cursor.epoch) this.log = [];
      // The server omits obstacles that have not changed.
      view.obstacles ??= this.view.obstacles;
      view.omitted_obstacle_count ??= this.view.omitted_obstacle_count;
      this.log = this.log.concat(view.log).slice(-MAX_LOG_ENTRIES);
      [this.view, this.error] = [view, null];
      this.isNewWorld ||= view.epoch !== cursor.epoch;
      // A response to an outdated query must not change the current selection.
      if (!this.needsRefresh) this.selectDefaultActor();
    } catch (error) {
      this.error = error.message;
    }
    redraw();
  }

  selectDefaultActor() {
    const { view, query, isNewWorld } = this;
    const [firstId, secondId = null] = view.listed.id;
    this.isNewWorld = false;
    if (!view.target && view.frame === view.last_frame) query.target = null;
    if (!firstId || view.actor || (query.actor && !isNewWorld)) return;
    Object.assign(query, { actor: firstId, target: view.population === 2 ? secondId : null });
    this.needsRefresh = true;
  }
}

/** Return the client of the world `name`. Its selection and log persist across screens. */
export const getWorldClient = (name) => (clients[name] ??= new WorldClient(name));

const CLASSES_BY_COLOUR = {
  blue: "team1",
  orange: "team2",
  green: "team3",
  purple: "team4",
  yellow: "team5",
  red: "team6",
};

/** Return the colour class of `team`. A team of a fight that is named after a colour gets it. */
export function getTeamClass(team, { teams }) {
  if (!team || !teams?.[team - 1]) return `team${team ? ((Math.abs(team) - 1) % 5) + 1 : 0}`;
  const named = teams.map((name) =>
    Object.hasOwn(CLASSES_BY_COLOUR, name.toLowerCase())
      ? CLASSES_BY_COLOUR[name.toLowerCase()]
      : null,
  );
  const unused = Object.values(CLASSES_BY_COLOUR).filter((name) => !named.includes(name));
  const unnamedIndex = named.slice(0, team - 1).filter((name) => !name).length;
  return named[team - 1] ?? unused[unnamedIndex % unused.length] ?? "team0";
}
