"""The adapter for Panda3D: the change of axes, nodes for a scene's layers, and posed characters.

Prowess has x right, y up and z forward, with yaw in radians clockwise from above. Panda3D has x
right, y forward and z up, with heading in degrees anticlockwise.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import degrees, radians
from typing import Any

from prowess import extras
from prowess.arguments import check_number
from prowess.assets import UnknownName
from prowess.presentation.animation import Playback
from prowess.presentation.layers import Layer

try:
    import gltf
    from direct.actor.Actor import Actor as PandaActor
    from panda3d.core import Filename, NodePath, Point3
except ModuleNotFoundError:
    extras.require_extra("panda3d", "panda3d", "gltf")
    raise

__all__ = [
    "Character",
    "convert_heading_to_yaw",
    "convert_point_from_panda",
    "convert_point_to_panda",
    "convert_yaw_to_heading",
    "load_model",
    "update_nodes",
]


def convert_point_to_panda(point: Sequence[float]) -> Point3:
    """Return the Panda3D point or direction for (x, y, z), or for (x, z) on the ground."""
    if len(point) not in (2, 3):
        raise ValueError(f"point must be (x, z) or (x, y, z), not {point!r:.60}.")
    return Point3(point[0], point[-1], point[1] if len(point) == 3 else 0.0)


def convert_point_from_panda(point: Sequence[float]) -> tuple[float, float, float]:
    return point[0], point[2], point[1]


def convert_yaw_to_heading(yaw: float) -> float:
    return -degrees(yaw)


def convert_heading_to_yaw(heading: float) -> float:
    return -radians(heading)


def update_nodes(layer: Layer) -> None:
    """The `update` of a layer of `NodePath` objects: set each one's position and heading."""
    rows = layer.moved_rows
    for node, position, yaw in zip(
        layer.objects[rows], layer.position[rows].tolist(), layer.yaw[rows].tolist(), strict=True
    ):
        node.set_pos(convert_point_to_panda(position))
        node.set_h(convert_yaw_to_heading(yaw))


@contextmanager
def _interpolate_keys() -> Iterator[None]:
    """panda3d-gltf 1.3 clamps with `max` for `min`, so it poses each animation a key early."""
    converter = gltf._converter
    original = converter.get_lerp_factor
    converter.get_lerp_factor = lambda time, start, end: min(
        max((time - start) / (end - start), 0), 1
    )
    try:
        yield
    finally:
        converter.get_lerp_factor = original


def load_model(path: str | os.PathLike[str]) -> NodePath:
    """Load a glTF or GLB file, turned so that its front is forward, as its root motion is."""
    model = NodePath(os.path.basename(path))
    filename = Filename.from_os_specific(os.path.abspath(path))
    with _interpolate_keys():
        scene = gltf.load_model(filename)
    model.attach_new_node(scene).set_h(180)  # a glTF model faces +Z, which is converted to -Y
    return model


class Character(NodePath):
    """A node that holds a copy of a skinned `model`, and an `AnimationDriver` that poses it.

    The clip named by `idle` loops under the montages, and fades over `fade_seconds` when it is
    changed. `root` names the joint with the root motion. It is held at rest, since the world
    already moves the actor by that motion.
    """

    def __init__(
        self,
        model: NodePath,
        *,
        idle: str,
        root: str | None = None,
        slot: str | None = None,
        fade_seconds: float = 0.15,
    ) -> None:
        if model.find("**/+AnimBundleNode").is_empty():
            raise ValueError(f"The model {model.name!r} has no skeletal animation.")
        super().__init__(model.name)
        self.idle, self.slot = idle, slot
        self._fade_seconds = check_number(fade_seconds, "fade_seconds", 0)
        self.panda_actor: Any = PandaActor(model)
        """The `direct.actor.Actor.Actor`, for exposing joints."""
        self.panda_actor.reparent_to(self)
        # Panda3D copies only the skeleton's subtree, without what it inherits.
        skeleton_parent = model.find("**/+Character").parent
        self.panda_actor.set_transform(skeleton_parent.get_transform(model))
        self.panda_actor.set_state(model.get_state().compose(skeleton_parent.get_state(model)))
        self.panda_actor.set_blend(animBlend=True, frameBlend=True)
        self._controls = {
            clip: self.panda_actor.get_anim_control(clip)
            for clip in self.panda_actor.get_anim_names()
        }
        if root is not None:
            joints = {joint.name: joint for joint in self.panda_actor.get_joints()}
            if root not in joints:
                raise UnknownName("joint of this model", root, joints)
            self.panda_actor.control_joint(None, "modelRoot", root)
        self._idle_weights, self._time = {idle: 1.0}, 0.0
        self.animate((), 0.0)

    def _get_control(self, clip: str) -> Any:
        if clip not in self._controls:
            raise UnknownName("animation of this model", clip, self._controls)
        return self._controls[clip]

    def _fade_idle_weights(self, time: float) -> None:
        elapsed, self._time = abs(time - self._time), time
        idle_weight = self._idle_weights.get(self.idle, 0.0)
        if idle_weight + 1e-9 >= 1 or elapsed >= (1 - idle_weight) * self._fade_seconds:
            self._idle_weights = {self.idle: 1.0}
            return
        new_weight = idle_weight + elapsed / self._fade_seconds
        scale = (1 - new_weight) / (1 - idle_weight)
        self._idle_weights = {clip: weight * scale for clip, weight in self._idle_weights.items()}
        self._idle_weights[self.idle] = new_weight

    def animate(self, playing: Sequence[Playback], time: float) -> None:
        self._get_control(self.idle)
        self._fade_idle_weights(time)
        weights = self._idle_weights
        for clip in weights:
            control = self._controls[clip]
            control.pose(time * control.frame_rate % control.num_frames)
        for playback in playing:
            if playback.clip is None or self.slot not in (None, playback.slot):
                continue
            control = self._get_control(playback.clip)
            control.pose(min(playback.clip_time * control.frame_rate, control.num_frames - 1))
            weights = {clip: weight * (1 - playback.weight) for clip, weight in weights.items()}
            weights[playback.clip] = weights.get(playback.clip, 0.0) + playback.weight
        for clip, control in self._controls.items():
            control.get_part().set_control_effect(control, weights.get(clip, 0.0))

    def destroy(self) -> None:
        """Remove the character from the scene graph, and release its animations."""
        self.panda_actor.cleanup()
        self.remove_node()
