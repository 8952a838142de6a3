"""Reads the walls and objects of a Tiled map. It needs the `arcade` extra, but no window."""

import os
from collections.abc import Iterable, Iterator
from math import isfinite
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from prowess import extras
from prowess.assets import UnknownName
from prowess.trigonometry import cos, sin

extras.require_extra("arcade", "pytiled_parser")

import pytiled_parser  # noqa: E402

__all__ = ["MapObject", "TiledMap"]


class MapObject(NamedTuple):
    name: str
    position: tuple[float, float]
    """The (x, z) of its centre, in tiles."""
    properties: dict[str, Any]


def _iterate_layers(
    layers: Iterable[Any], x: float, y: float
) -> Iterator[tuple[Any, float, float]]:
    """Yield each layer, also from groups, with its total offset in pixels."""
    for layer in layers:
        offset = x + layer.offset.x, y + layer.offset.y
        if isinstance(layer, pytiled_parser.LayerGroup):
            yield from _iterate_layers(layer.layers or (), *offset)
        else:
            yield layer, *offset


class TiledMap:
    """A finite orthogonal map, TMX or JSON.

    One tile is one unit. The origin is the bottom left corner and z points up, as in Arcade.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        if not self.path.stat().st_size:
            raise ValueError(f"{self.path} is empty. Save it again from Tiled.")
        try:
            self._map = pytiled_parser.parse_map(self.path, encoding="utf-8-sig")
        except OSError:
            raise
        except Exception as error:  # the parser reports a malformed map with arbitrary exceptions
            raise ValueError(
                f"{self.path} is not a valid Tiled map ({type(error).__name__}: {error!s:.200}). "
                "Save it from Tiled as TMX or JSON."
            ) from error
        if self._map.infinite or self._map.orientation != "orthogonal":
            found = "infinite" if self._map.infinite else self._map.orientation
            raise ValueError(
                f"{self.path} is {found}; expected a finite orthogonal map. "
                "Change that in Tiled's Map Properties."
            )
        if min(self._map.tile_size) <= 0:
            raise ValueError(
                f"{self.path} has the tile size {tuple(self._map.tile_size)}; expected at least 1."
            )

    def _find_layer(self, name: str, layer_type: type, noun: str) -> tuple[Any, float, float]:
        entries = _iterate_layers(self._map.layers, 0, 0)
        entries_of_type = [entry for entry in entries if isinstance(entry[0], layer_type)]
        matches = [entry for entry in entries_of_type if entry[0].name == name]
        if not matches:
            raise UnknownName(noun, name, [str(entry[0].name) for entry in entries_of_type])
        if len(matches) > 1:
            raise ValueError(
                f"{self.path} has {len(matches)} {noun}s named {name!r}. Rename all but one."
            )
        return matches[0]

    def get_tile_mask(self, layer: str) -> NDArray[np.bool_]:
        """Return which cells of a tile layer have a tile, indexed [z, x] as `add_tiles` expects."""
        tile_layer, x, y = self._find_layer(layer, pytiled_parser.TileLayer, "tile layer")
        if x or y:
            raise ValueError(
                f"{self.path}: layer {layer!r} has the offset ({x:g}, {y:g}); expected (0, 0)."
            )
        width, height = self._map.map_size
        if [len(row) for row in tile_layer.data or ()] != [width] * int(height):
            raise ValueError(
                f"{self.path}: layer {layer!r} does not have {width} x {height} cells."
            )
        mask: NDArray[np.bool_] = np.array(tile_layer.data)[::-1] != 0
        return mask

    def get_objects(self, layer: str) -> list[MapObject]:
        """Return the objects of an object layer, in the order of the file."""
        object_layer, x, y = self._find_layer(layer, pytiled_parser.ObjectLayer, "object layer")
        return [
            MapObject(item.name, self._get_center(item, x, y), dict(item.properties))
            for item in object_layer.tiled_objects
        ]

    def _get_center(self, item: Any, x: float, y: float) -> tuple[float, float]:
        for value in (*item.coordinates, *item.size, item.rotation):
            if not (isinstance(value, int | float) and isfinite(value)):
                raise ValueError(
                    f"{self.path}: object {item.id} has {value!r:.40} in its position, size or "
                    "rotation; expected a finite number."
                )
        # Tiled anchors a tile object at its bottom left corner, and others at their top left.
        is_tile = isinstance(item, pytiled_parser.tiled_object.Tile)
        half_width, half_height = item.size.width / 2, item.size.height / (-2 if is_tile else 2)
        angle = item.rotation * np.pi / 180
        x += item.coordinates.x + half_width * cos(angle) - half_height * sin(angle)
        y += item.coordinates.y + half_width * sin(angle) + half_height * cos(angle)
        tile_width, tile_height = self._map.tile_size
        return float(x / tile_width), float(self._map.map_size.height - y / tile_height)
