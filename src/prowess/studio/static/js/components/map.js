// A top-down map of the ground plane: x increases to the right and z upward.

import { Component, h, formatNumber } from "../dom.js";
import { computeTicks } from "./charts.js";
import { getTeamClass } from "./world_client.js";

const PICK_RADIUS_PIXELS = 16;
const MAX_LABELS = 24;
const MAX_FITTED_OBSTACLES = 100; // With more, the camera follows the actors alone.

/** Its props are `client`, and `moveActor(id, x, z)` if actors can be dragged. */
export class WorldMap extends Component {
  camera = null;
  isManualCamera = false;
  drag = null;

  get client() {
    return this.props.client;
  }

  get moveActor() {
    return this.props.moveActor;
  }

  componentDidMount() {
    this.client.query.viewport = null;
    this.resizeObserver = new ResizeObserver(() => this.draw());
    this.resizeObserver.observe(this.canvas);
  }

  componentDidUpdate() {
    this.draw();
  }

  componentWillUnmount() {
    this.resizeObserver.disconnect();
  }

  render() {
    const { view } = this.client;
    const note = view.is_sampled
      ? `${formatNumber(view.markers.id.length)} of ${formatNumber(view.matches)}; zoom in for all`
      : view.omitted_obstacle_count
        ? `${formatNumber(view.omitted_obstacle_count)} obstacles omitted; zoom in for all`
        : `Click an actor; shift-click its target${this.moveActor ? "; drag to move" : ""}`;
    return h(
      "section.card.map",
      h("canvas", {
        "aria-label": "Map",
        ref: (canvas) => void (this.canvas = canvas ?? this.canvas),
        onpointerdown: (event) => this.handlePointerDown(event),
        onpointermove: (event) => this.handlePointerMove(event),
        onpointerup: (event) => this.handlePointerUp(event),
        onwheel: (event) => this.handleWheel(event),
      }),
      h("span.note", note),
      h("button", { onclick: () => this.resetCamera() }, "Fit"),
    );
  }

  toScreen(x, z) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const { camera } = this;
    return [width / 2 + (x - camera.x) * camera.scale, height / 2 - (z - camera.z) * camera.scale];
  }

  toWorld(left, top) {
    const [originLeft, originTop] = this.toScreen(0, 0);
    return [(left - originLeft) / this.camera.scale, (originTop - top) / this.camera.scale];
  }

  getViewport() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    return [...this.toWorld(0, height), ...this.toWorld(width, 0)];
  }

  resetCamera() {
    [this.isManualCamera, this.camera] = [false, null];
    this.client.updateQuery({ viewport: null });
  }

  /** Fit the camera to all actors, if one has left the view or the scale could double. */
  fitCamera({ markers, obstacles }) {
    const [x, z] = [[...markers.x], [...markers.z]];
    for (const [startX, startZ, endX, endZ, radius] of obstacles.length <= MAX_FITTED_OBSTACLES
      ? obstacles
      : []) {
      x.push(startX - radius, endX + radius);
      z.push(startZ - radius, endZ + radius);
    }
    const getRange = (values) =>
      values.length ? [Math.min(...values), Math.max(...values)] : [0, 0];
    const [[left, right], [minZ, maxZ]] = [getRange(x), getRange(z)];
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const computeScale = (pixels, size) => Math.max(pixels - 70, pixels / 2) / (size + 3);
    const scale = Math.min(
      computeScale(width, right - left),
      computeScale(height, maxZ - minZ),
      60,
    );
    const hasCountChanged = x.length !== this.fittedActorCount && !this.client.view.playing;
    this.fittedActorCount = x.length;
    if (this.camera && !hasCountChanged && this.camera.scale > scale / 2) {
      const [x0, z0, x1, z1] = this.getViewport();
      const margin = (x.length > MAX_LABELS ? 2 : 26) / this.camera.scale;
      if (left > x0 + margin && right < x1 - margin && minZ > z0 + margin && maxZ < z1 - margin)
        return;
    }
    this.camera = { x: (left + right) / 2, z: (minZ + maxZ) / 2, scale };
  }

  applyManualCamera() {
    this.isManualCamera = true;
    this.draw();
    clearTimeout(this.viewportTimer);
    this.viewportTimer = setTimeout(
      () => this.client.updateQuery({ viewport: this.getViewport() }),
      150,
    );
  }

  handleWheel(event) {
    event.preventDefault();
    if (!this.camera) return;
    const [x, z] = this.toWorld(event.offsetX, event.offsetY);
    const scale = Math.min(Math.max(this.camera.scale * Math.exp(-event.deltaY / 400), 1e-4), 1e3);
    const scaleRatio = this.camera.scale / scale;
    this.camera = {
      x: x + (this.camera.x - x) * scaleRatio,
      z: z + (this.camera.z - z) * scaleRatio,
      scale,
    };
    this.applyManualCamera();
  }

  pickActor({ offsetX, offsetY }) {
    const { markers: markers } = this.client.view;
    const distances = markers.id.map((_, index) => {
      const [left, top] = this.toScreen(markers.x[index], markers.z[index]);
      return Math.hypot(left - offsetX, top - offsetY);
    });
    const minDistance = Math.min(...distances);
    return minDistance <= PICK_RADIUS_PIXELS ? markers.id[distances.indexOf(minDistance)] : null;
  }

  handlePointerDown(event) {
    if (!this.camera) return;
    this.canvas.setPointerCapture(event.pointerId);
    const from = [event.offsetX, event.offsetY];
    this.drag = { from, id: this.pickActor(event), camera: this.camera, to: null };
  }

  handlePointerMove(event) {
    const { drag } = this;
    if (!drag) {
      if (this.camera) this.canvas.style.cursor = this.pickActor(event) ? "pointer" : "";
      return;
    }
    const [deltaX, deltaY] = [event.offsetX - drag.from[0], event.offsetY - drag.from[1]];
    if (!drag.to && Math.hypot(deltaX, deltaY) < 5) return;
    drag.to = this.toWorld(event.offsetX, event.offsetY).map((coordinate) =>
      Number(coordinate.toFixed(1)),
    );
    if (drag.id && this.moveActor) return this.draw();
    const { x, z, scale } = drag.camera;
    this.camera = { x: x - deltaX / scale, z: z + deltaY / scale, scale };
    this.applyManualCamera();
  }

  handlePointerUp(event) {
    const { id, to } = this.drag ?? {};
    this.drag = null;
    if (id && to) this.moveActor?.(id, ...to);
    else if (id) this.client.updateQuery(event.shiftKey ? { target: id } : { actor: id });
  }

  draw() {
    const { view } = this.client;
    const { canvas } = this;
    if (!view || !canvas.clientWidth || !canvas.clientHeight) return;
    if (!this.isManualCamera && !this.drag) this.fitCamera(view);
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const context = canvas.getContext("2d");
    const style = getComputedStyle(canvas);
    const colours = {};
    const getColour = (name) => (colours[name] ??= style.getPropertyValue(`--${name}`));
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `11px ${style.fontFamily}`;
    this.drawGrid(context, getColour);
    this.drawObstacles(context, getColour, view.obstacles);
    this.drawActors(context, getColour, view.markers);
    for (const [x, z, headingX, headingZ, team, radius] of view.projectiles) {
      const [left, top] = this.toScreen(x, z);
      context.fillStyle = getColour(getTeamClass(team, view));
      context.fill(createCirclePath(left, top, Math.max(radius * this.camera.scale, 3)));
      drawLine(
        context,
        context.fillStyle,
        2,
        [left, top],
        [left - headingX * 14, top + headingZ * 14],
      );
    }
    for (const [actor, colourName] of [
      [view.target, "bad"],
      [view.actor, "text"],
    ]) {
      if (!actor) continue;
      const [left, top] = this.toScreen(actor.position[0], actor.position[2]);
      context.setLineDash(colourName === "bad" ? [4, 3] : []);
      [context.strokeStyle, context.lineWidth] = [getColour(colourName), 1.5];
      context.stroke(
        createCirclePath(left, top, Math.max(actor.radius * this.camera.scale, 7) + 4),
      );
    }
  }

  /** Obstacles that block movement are solid; the others are dashed. */
  drawObstacles(context, getColour, obstacles) {
    const [solidPath, dashedPath, filledPath] = [new Path2D(), new Path2D(), new Path2D()];
    for (const [startX, startZ, endX, endZ, radius, blocksMovement] of obstacles) {
      const path = blocksMovement ? solidPath : dashedPath;
      if (radius > 0) {
        const circle = createCirclePath(
          ...this.toScreen(startX, startZ),
          radius * this.camera.scale,
        );
        path.addPath(circle);
        if (blocksMovement) filledPath.addPath(circle);
      } else {
        path.moveTo(...this.toScreen(startX, startZ));
        path.lineTo(...this.toScreen(endX, endZ));
      }
    }
    context.save();
    Object.assign(context, { fillStyle: getColour("line"), strokeStyle: getColour("team0") });
    context.fill(filledPath);
    context.lineWidth = 3;
    context.stroke(solidPath);
    context.setLineDash([5, 5]);
    context.stroke(dashedPath);
    context.restore();
  }

  drawGrid(context, getColour) {
    const [left, minZ, right, maxZ] = this.getViewport();
    const getGridLines = (low, high) =>
      computeTicks(low, high, Math.max(((high - low) * this.camera.scale) / 45, 1));
    context.fillStyle = getColour("faint");
    for (const x of getGridLines(left, right)) {
      drawLine(context, getColour("grid"), 1, this.toScreen(x, minZ), this.toScreen(x, maxZ));
      context.fillText(formatNumber(x), this.toScreen(x, 0)[0] + 3, 13);
    }
    for (const z of getGridLines(minZ, maxZ)) {
      drawLine(context, getColour("grid"), 1, this.toScreen(left, z), this.toScreen(right, z));
      const top = this.toScreen(0, z)[1];
      if (top > 30) context.fillText(formatNumber(z), 4, top - 3);
    }
  }

  drawActors(context, getColour, markers) {
    markers.id.forEach((id, index) => {
      const dragPosition = this.moveActor && this.drag?.id === id && this.drag.to;
      const [left, top] = this.toScreen(...(dragPosition || [markers.x[index], markers.z[index]]));
      const radius = markers.label ? Math.max(markers.radius[index] * this.camera.scale, 7) : 2.5;
      context.fillStyle = getColour(getTeamClass(markers.team[index], this.client.view));
      context.globalAlpha = markers.health_fraction?.[index] === 0 ? 0.35 : 1;
      context.fill(createCirclePath(left, top, radius));
      context.globalAlpha = 1;
      if (!markers.label) return;
      const [facingX, facingZ] = [Math.sin(markers.yaw[index]), Math.cos(markers.yaw[index])];
      drawLine(
        context,
        getColour("surface"),
        2,
        [left, top],
        [left + facingX * radius, top - facingZ * radius],
      );
      if (markers.health_fraction) {
        const healthBarTop = top - radius - 9;
        drawLine(
          context,
          getColour("line"),
          3,
          [left - 14, healthBarTop],
          [left + 14, healthBarTop],
        );
        drawLine(
          context,
          getColour("good"),
          3,
          [left - 14, healthBarTop],
          [left - 14 + 28 * markers.health_fraction[index], healthBarTop],
        );
      }
      context.fillStyle = getColour("text");
      if (markers.id.length <= MAX_LABELS)
        context.fillText(markers.label[index], left + radius + 8, top + 4, 140);
    });
  }
}

function createCirclePath(left, top, radius) {
  const path = new Path2D();
  path.arc(left, top, radius, 0, 2 * Math.PI);
  return path;
}

function drawLine(context, colour, width, from, to) {
  [context.strokeStyle, context.lineWidth] = [colour, width];
  context.beginPath();
  context.moveTo(...from);
  context.lineTo(...to);
  context.stroke();
}
