import json

import pytest

import prowess
from prowess.presentation.tiled import TiledMap

TMX = """<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" tiledversion="1.11.2" orientation="orthogonal" renderorder="right-down"
 width="3" height="2" tilewidth="16" tileheight="8" infinite="0" nextlayerid="4" nextobjectid="5">
 <layer id="1" name="Walls" width="3" height="2"><data encoding="csv">
1,0,0,
0,0,2147483649
</data></layer>
 <group id="2" name="Level" offsetx="16" offsety="0">
  <objectgroup id="3" name="Spawns">
   <object id="1" name="Géant" x="8" y="4">
    <properties><property name="level" type="int" value="3"/></properties><point/>
   </object>
   <object id="2" name="Box" x="0" y="0" width="16" height="8"/>
   <object id="3" name="Tile" gid="1" x="0" y="8" width="16" height="8"/>
   <object id="4" name="Turned" x="0" y="0" width="16" height="16" rotation="90"/>
  </objectgroup>
 </group>
</map>
"""
EXPECTED_MASK = [[False, False, True], [True, False, False]]


def load_map(tmp_path, text, encoding="utf-8"):
    (tmp_path / "level.tmx").write_text(text, encoding=encoding)
    return TiledMap(tmp_path / "level.tmx")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_tiled_map_from_tmx_has_z_pointing_up(tmp_path, encoding):
    tiled_map = load_map(tmp_path, TMX, encoding)
    assert tiled_map.get_tile_mask("Walls").tolist() == EXPECTED_MASK
    assert tiled_map.get_objects("Spawns") == [
        ("Géant", (1.5, 1.5), {"level": 3}),
        ("Box", (1.5, 1.5), {}),
        ("Tile", (1.5, 1.5), {}),
        ("Turned", pytest.approx((0.5, 1)), {}),
    ]


def test_tiled_map_from_json_has_same_mask(tmp_path):
    size = {"width": 3, "height": 2}
    layer = {"type": "tilelayer", "name": "Walls", "data": [1, 0, 0, 0, 0, 1], "id": 1}
    layer |= size | {"opacity": 1, "visible": True, "x": 0, "y": 0}
    data = {"layers": [layer], "tilesets": [], "infinite": False, "orientation": "orthogonal"}
    data |= {"nextlayerid": 2, "nextobjectid": 1, "renderorder": "right-down", "version": "1.10"}
    data |= size | {"tiledversion": "1.11.2", "tilewidth": 16, "tileheight": 16}
    (tmp_path / "level.tmj").write_text(json.dumps(data))
    assert TiledMap(tmp_path / "level.tmj").get_tile_mask("Walls").tolist() == EXPECTED_MASK


@pytest.mark.parametrize(
    ("old", "new", "expected_message"),
    [
        pytest.param(TMX, "", "is empty", id="empty"),
        ("</map>", "", "not a valid Tiled map"),
        ('"orthogonal"', '"isometric"', "is isometric"),
        ('infinite="0"', 'infinite="1"', "is infinite"),
        ('tilewidth="16"', 'tilewidth="0"', "tile size"),
        ("0,0,2147483649", "0", "does not have 3 x 2 cells"),
        ('name="Walls"', 'name="Walls" offsetx="4" offsety="0"', "offset"),
    ],
)
def test_tiled_map_with_unsupported_file_names_cause(tmp_path, old, new, expected_message):
    with pytest.raises(ValueError, match=f"level.tmx.*{expected_message}"):
        load_map(tmp_path, TMX.replace(old, new)).get_tile_mask("Walls")


def test_get_objects_with_non_finite_position_names_object(tmp_path):
    with pytest.raises(ValueError, match="object 1 has nan"):
        load_map(tmp_path, TMX.replace('x="8"', 'x="NaN"')).get_objects("Spawns")


def test_get_tile_mask_with_unknown_layer_suggests_name(tmp_path):
    with pytest.raises(prowess.UnknownName, match="Walls"):
        load_map(tmp_path, TMX).get_tile_mask("Wall")
