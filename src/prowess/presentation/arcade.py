"""The Arcade adapter: sprite lists that follow a scene, and input. It needs the `arcade` extra.

World x is screen x, and world z is screen y. Yaw 0 faces up, and grows clockwise as Arcade's angle
does.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, NoReturn

import numpy as np

from prowess import extras
from prowess.arguments import Integers, check_number
from prowess.presentation.layers import ActorLayer, Layer, ProjectileLayer
from prowess.presentation.scene import Scene
from prowess.world import Actor

extras.require_extra("arcade", "arcade")

import arcade  # noqa: E402

__all__ = ["ActorSprites", "ControlState", "Controls", "ProjectileSprites", "WorldSprite"]

_X, _Y, _ANGLE, _FLOATS_PER_SPRITE = 0, 1, 3, 4
_MOVE_KEYS = (
    (arcade.key.D, arcade.key.RIGHT),
    (arcade.key.A, arcade.key.LEFT),
    (arcade.key.W, arcade.key.UP),
    (arcade.key.S, arcade.key.DOWN),
)


class WorldSprite(arcade.Sprite):
    """A `Sprite` that reads its position from its list's buffer, which is written in bulk.

    While it follows an entity, assigning its position has no effect. Afterwards it is an ordinary
    sprite at the entity's last position.
    """

    _owner: _SyncedSpriteList | None = None
    _buffer_offset, _is_reusable = 0, False

    # These replace the attributes through which all of Arcade reads a sprite's transform.
    @property
    def _position(self) -> Any:
        if self._owner is None:
            return self._own_position
        data, offset = self._owner._sprite_pos_angle_data, self._buffer_offset
        return data[offset + _X], data[offset + _Y]

    @_position.setter
    def _position(self, position: Any) -> None:
        self._own_position = position

    @property
    def _angle(self) -> float:
        if self._owner is None or not self._owner.rotate:
            return self._own_angle
        return self._owner._sprite_pos_angle_data[self._buffer_offset + _ANGLE]

    @_angle.setter
    def _angle(self, angle: float) -> None:
        self._own_angle = angle

    @property
    def _hit_box(self) -> Any:
        if self._owner is not None:
            self._update_hit_box()
        return self._own_hit_box

    @_hit_box.setter
    def _hit_box(self, hit_box: Any) -> None:
        self._own_hit_box = hit_box

    def _update_hit_box(self) -> None:
        self._own_hit_box.position, self._own_hit_box.angle = self._position, self._angle

    def _has_default_state(self) -> bool:
        return (
            self._color is arcade.color.WHITE
            and self._visible
            and self._scale == (1, 1)
            and not (self._own_angle or self._depth or self._properties or self.sprite_lists)
        )

    def _detach(self) -> None:
        self._update_hit_box()
        self._own_position, self._own_angle, self._owner = self._position, self._angle, None


_SpriteOrTexture = WorldSprite | arcade.Texture


class _SyncedSpriteList(arcade.SpriteList[WorldSprite]):
    """Arcade moves one sprite in a microsecond and removes one in O(n), so this does both in bulk.

    It writes the buffers of `SpriteList`, which is why the extra allows one line of Arcade.
    """

    _sprites: list[WorldSprite] | None

    def __init__(
        self,
        create: Callable[[Any], _SpriteOrTexture],
        pixels_per_unit: float,
        rotate: bool,
        sort: bool,
    ) -> None:
        super().__init__()
        self.pixels_per_unit = check_number(pixels_per_unit, "pixels_per_unit", 1e-6, 1e6)
        self.rotate, self._is_sorted, self._create = rotate, sort, create
        self._slots: Integers = np.empty(0, np.int64)
        self._pool: list[WorldSprite] = []
        """Unused sprites that keep their slots."""
        self._draw_order: tuple[Any, Integers] | None = None
        """The layer's sprites and their sorted rows. None means the order of creation."""

    @property
    def sprite_list(self) -> list[WorldSprite]:
        """The sprites in drawing order, rebuilt on demand after a change."""
        if self._sprites is None:
            if self._draw_order is None:
                self._sprites = list(self.sprite_slot)
            else:
                sprites, rows = self._draw_order
                self._sprites = sprites[rows].tolist()
        return self._sprites

    @sprite_list.setter
    def sprite_list(self, sprites: list[WorldSprite]) -> None:
        self._sprites = sprites

    def __len__(self) -> int:
        return len(self.sprite_slot)

    def _reject_change(self, *arguments: Any, **options: Any) -> NoReturn:
        raise TypeError(
            f"The scene adds, removes and orders the sprites of {type(self).__name__}. "
            "Despawn the entity, or set sprite.visible = False."
        )

    append = insert = remove = pop = clear = __setitem__ = _reject_change
    swap = sort = reverse = shuffle = enable_spatial_hashing = _reject_change

    def _create_sprite(self, entity: Any) -> WorldSprite:
        result = self._create(entity)
        if isinstance(result, arcade.Texture):
            sprite = self._reuse_sprite(result) if self._pool else self._attach(WorldSprite(result))
            sprite._is_reusable = True
        elif isinstance(result, WorldSprite) and result._owner is None:
            sprite = self._attach(result)
        else:
            raise TypeError(
                f"create() must return a Texture or a new WorldSprite, not {result!r:.60}."
            )
        self._sprite_index_slots += 1
        self._grow_index_buffer()
        self._sprites = self._draw_order = None
        return sprite

    def _attach(self, sprite: WorldSprite) -> WorldSprite:
        self.sprite_slot[sprite] = slot = self._next_slot()
        sprite.register_sprite_list(self)
        self._update_all(sprite)
        sprite._owner, sprite._buffer_offset = self, slot * _FLOATS_PER_SPRITE
        return sprite

    def _reuse_sprite(self, texture: arcade.Texture) -> WorldSprite:
        sprite = self._pool.pop()
        self.sprite_slot[sprite] = sprite._buffer_offset // _FLOATS_PER_SPRITE
        sprite.sprite_lists.append(self)
        if sprite._texture is not texture:
            sprite.texture = texture
            sprite.sync_hit_box_to_texture()
        return sprite

    def _destroy_sprite(self, sprite: WorldSprite) -> None:
        slot = self.sprite_slot.pop(sprite)
        self._sprite_index_slots -= 1
        self._sprites = self._draw_order = None
        sprite.sprite_lists.remove(self)
        if sprite._is_reusable and sprite._has_default_state():
            self._pool.append(sprite)
        else:
            sprite._detach()
            sprite.remove_from_sprite_lists()
            self._sprite_buffer_free_slots.append(slot)

    def _write_transforms(self, layer: Layer[WorldSprite]) -> None:
        if (previous_rows := layer.previous_rows) is not None:
            self._slots = np.append(self._slots, 0)[previous_rows]
            created = layer.objects[layer.created_rows]
            self._slots[layer.created_rows] = [self.sprite_slot[sprite] for sprite in created]
        slots, position = self._slots, layer.position
        # The views are not kept, because an `array` with a view cannot grow.
        data = np.frombuffer(self._sprite_pos_angle_data, np.float32)
        columns = data.reshape(-1, _FLOATS_PER_SPRITE).T
        columns[_X][slots] = (position[:, 0] * self.pixels_per_unit).astype(np.float32)
        columns[_Y][slots] = (position[:, 2] * self.pixels_per_unit).astype(np.float32)
        if self.rotate:
            columns[_ANGLE][slots] = (layer.yaw * (180 / np.pi)).astype(np.float32)
        self._sprite_pos_angle_changed = True
        if self._is_sorted or previous_rows is not None:
            rows = _sort_rows(columns[_Y][slots]) if self._is_sorted else np.arange(len(slots))
            np.frombuffer(self._sprite_index_data, np.int32)[: len(slots)] = slots[rows]
            self._sprites, self._draw_order = None, (layer.objects, rows)
            self._sprite_index_changed = True


def _sort_rows(screen_y: Any) -> Integers:
    """Return the rows by descending `screen_y`. It is stable, and faster than a stable argsort."""
    bits = screen_y.view(np.int32).astype(np.int64)
    keys = bits ^ (bits >> 31 & 0x7FFF_FFFF)  # ordered like the floats
    return np.sort(np.arange(len(keys)) + (~keys << 32)) & 0xFFFF_FFFF


class ActorSprites(_SyncedSpriteList):
    """A `SpriteList` with the sprite `create(actor)` for each actor of `kinds` in `zone`.

    If `create` returns a texture, the list makes the sprite, and may reuse it for a later actor.
    `scene.update` moves them. With `rotate`, each angle follows the yaw. With `sort`, a sprite
    that is lower on the screen is drawn in front.
    """

    def __init__(
        self,
        scene: Scene,
        create: Callable[[Actor], _SpriteOrTexture],
        pixels_per_unit: float = 1.0,
        *,
        rotate: bool = False,
        sort: bool = False,
        kinds: str | Iterable[str] | None = None,
        zone: int | None = None,
    ) -> None:
        super().__init__(create, pixels_per_unit, rotate, sort)
        self.layer: ActorLayer[WorldSprite] = scene.add_actor_layer(
            self._create_sprite,
            self._destroy_sprite,
            self._write_transforms,
            kinds=kinds,
            zone=zone,
        )


class ProjectileSprites(_SyncedSpriteList):
    """As `ActorSprites`, for the projectiles of `abilities`. Their art should point up."""

    def __init__(
        self,
        scene: Scene,
        create: Callable[[Any], _SpriteOrTexture],
        pixels_per_unit: float = 1.0,
        *,
        rotate: bool = True,
        abilities: str | Iterable[str] | None = None,
        zone: int | None = None,
    ) -> None:
        super().__init__(create, pixels_per_unit, rotate, sort=False)
        self.layer: ProjectileLayer[WorldSprite] = scene.add_projectile_layer(
            self._create_sprite,
            self._destroy_sprite,
            self._write_transforms,
            abilities=abilities,
            zone=zone,
        )


class ControlState(NamedTuple):
    """The first three fields of `net.Input`, in its order."""

    buttons: frozenset[str]
    move: tuple[float, float]
    aim: tuple[float, float]


class Controls:
    """Tracks a window's keyboard and mouse. `buttons` maps keys and mouse buttons to button names.

    WASD and the arrow keys set the direction of movement.
    """

    def __init__(self, window: arcade.Window, buttons: Mapping[int, str]) -> None:
        self.mouse: tuple[float, float] = (window.width / 2, window.height / 2)
        """The pointer's position in the window."""
        self._buttons = dict(buttons)
        self._held_symbols: set[int] = set()
        self._pressed_symbols: set[int] = set()
        window.push_handlers(
            on_key_press=lambda symbol, _: self._press(symbol),
            on_key_release=lambda symbol, _: self._held_symbols.discard(symbol),
            on_mouse_press=lambda x, y, button, _: self._press(button),
            on_mouse_release=lambda x, y, button, _: self._held_symbols.discard(button),
            on_mouse_motion=self._move_mouse,
            on_mouse_drag=self._move_mouse,
            on_deactivate=self._held_symbols.clear,  # the releases go to another window
        )

    def _press(self, symbol: int) -> None:
        self._held_symbols.add(symbol)
        self._pressed_symbols.add(symbol)

    def _move_mouse(self, x: float, y: float, *_: Any) -> None:
        self.mouse = x, y

    def read(self, camera: arcade.Camera2D, pixels_per_unit: float = 1.0) -> ControlState:
        """Return the input, with the pointer in world units. A tap since the last call counts."""
        symbols, self._pressed_symbols = self._held_symbols | self._pressed_symbols, set()
        right, left, up, down = (not symbols.isdisjoint(keys) for keys in _MOVE_KEYS)
        x, z, _ = camera.unproject(self.mouse) / pixels_per_unit
        buttons = frozenset(self._buttons[symbol] for symbol in symbols & self._buttons.keys())
        return ControlState(buttons, (float(right - left), float(up - down)), (x, z))
