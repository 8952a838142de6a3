"""Tests of clip length and root motion import from generated glTF files."""

import base64
import copy
import json
import math
import random
import struct

import numpy as np
import pytest

from prowess.assets.importers import ImportProblem, read_gltf_clip

X, Y, Z = np.eye(3)


def make_quaternion(axis, angle):
    return np.array([*(axis * math.sin(angle / 2)), math.cos(angle / 2)])


def multiply_quaternions(first, *others):
    """Return the quaternion product. The last rotation is applied first."""
    for other in others:
        (v, w), (u, s) = (first[:3], first[3]), (other[:3], other[3])
        first = np.array([*(w * u + s * v + np.cross(v, u)), w * s - v @ u])
    return first


class GltfBuilder:
    """Builds a glTF file with one animation and the hierarchy armature > root > hips."""

    def __init__(self, **armature):
        self.data = b""
        self.json = {
            "asset": {"version": "2.0"},
            "nodes": [
                {"name": "hips"},
                {"name": "root", "children": [0]},
                {"name": "armature", "children": [1], **armature},
            ],
            "animations": [{"name": "Move", "channels": [], "samplers": []}],
            "accessors": [],
            "bufferViews": [],
        }

    def add_buffer_view(self, data, **extra_fields):
        view = {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data), **extra_fields}
        self.json["bufferViews"].append(view)
        self.data += data
        return len(self.json["bufferViews"]) - 1

    def add_accessor(self, values):
        values = np.array(values, "<f4")
        type_name = "SCALAR" if values.ndim == 1 else f"VEC{values.shape[1]}"
        accessor = {"componentType": 5126, "count": len(values), "type": type_name}
        self.json["accessors"].append(
            {"bufferView": self.add_buffer_view(values.tobytes()), **accessor}
        )
        return len(self.json["accessors"]) - 1

    def add_channel(self, channel_path, times, values, interpolation="LINEAR", node=1):
        animation = self.json["animations"][0]
        target = {"node": node, "path": channel_path}
        animation["channels"].append({"sampler": len(animation["samplers"]), "target": target})
        sampler = {"input": self.add_accessor(times), "output": self.add_accessor(values)}
        animation["samplers"].append({**sampler, "interpolation": interpolation})
        return self

    def build_document(self, **buffer):
        return {**self.json, "buffers": [{"byteLength": len(self.data), **buffer}]}

    def build_embedded_document(self):
        return self.build_document(uri="data:x/y;base64," + base64.b64encode(self.data).decode())

    def build_glb(self):
        text = json.dumps(self.build_document()).encode()
        chunks = [(text + b" " * (-len(text) % 4), b"JSON"), (self.data, b"BIN\0")]
        body = b"".join(
            struct.pack("<I", len(data)) + type_name + data for data, type_name in chunks
        )
        return b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body


def make_walk_animation(**armature):
    return GltfBuilder(**armature).add_channel("translation", [0, 0.4], [[5, 5, 5], [6, 7, 8]])


@pytest.fixture
def read_clip(tmp_path):
    def read_content(content, animation="Move", root="root"):
        content = content.build_glb() if isinstance(content, GltfBuilder) else content
        path = tmp_path / "hero.glb"
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return read_gltf_clip(path, animation, root, root_motion=True)

    return read_content


def sample_pose(clip, time):
    times, *columns = np.array(clip.root_motion).T
    return [np.interp(time, times, column) for column in columns]


def approx_values(*values):
    return pytest.approx(list(values), abs=1e-5)


def test_root_motion_is_relative_to_first_pose_and_negates_x(read_clip):
    clip = read_clip(make_walk_animation())
    assert (clip.name, clip.length, clip.root_motion[0]) == ("Move", 0.4, (0, 0, 0, 0, 0))
    assert clip.root_motion[-1] == (0.4, -1, 2, 3, 0)


def test_embedded_and_external_buffers_return_same_clip(read_clip, tmp_path):
    builder = make_walk_animation()
    (tmp_path / "my hero.bin").write_bytes(builder.data)
    assert (
        read_clip(builder.build_embedded_document())
        == read_clip(builder.build_document(uri="my%20hero.bin"))
        == read_clip(builder)
    )


def test_root_motion_not_requested_is_empty(tmp_path):
    (tmp_path / "a.glb").write_bytes(make_walk_animation().build_glb())
    clip = read_gltf_clip(tmp_path / "a.glb", None)
    assert (clip.name, clip.length, clip.root_motion) == ("Move", 0.4, [])


@pytest.mark.parametrize(
    "armature",
    [
        {
            "rotation": list(make_quaternion(X, math.pi / 2)),
            "scale": [0.01] * 3,
            "translation": [9, 9, 9],
        },
        {"matrix": [0.01, 0, 0, 0, 0, 0, 0.01, 0, 0, -0.01, 0, 0, 9, 9, 9, 1]},
    ],
)
def test_parent_transform_applies_to_translation_and_yaw(read_clip, armature):
    builder = GltfBuilder(**armature).add_channel("translation", [0, 1], [[0, 0, 0], [0, 200, 0]])
    builder.add_channel("rotation", [0, 1], [make_quaternion(Z, 0), make_quaternion(Z, 1)])
    assert sample_pose(read_clip(builder), 1) == approx_values(0, 0, 2, 1)


def test_animated_parent_moves_root(read_clip):
    builder = GltfBuilder().add_channel(
        "rotation", [0, 1], [make_quaternion(Y, 0), make_quaternion(Y, math.pi / 2)], node=2
    )
    builder.json["nodes"][1]["translation"] = [0, 0, 1]
    assert sample_pose(read_clip(builder), 1) == approx_values(-1, 0, -1, -math.pi / 2)


def test_step_interpolation_is_constant_between_keys(read_clip):
    clip = read_clip(
        GltfBuilder().add_channel(
            "translation", [0, 0.1, 0.25, 1], [0 * Z, Z, 2 * Z, 3 * Z], "STEP"
        )
    )
    z_positions = [sample_pose(clip, time)[2] for time in (0.099, 0.1, 0.249, 0.25, 0.999, 1)]
    assert z_positions == approx_values(0, 1, 1, 2, 2, 3)


def test_cubic_interpolation_follows_tangents(read_clip):
    # z = t ** 3 has the slopes 0 and 12 at the ends.
    values = [9 * Z, 0 * Z, 0 * Z, 12 * Z, 8 * Z, 9 * Z]
    clip = read_clip(GltfBuilder().add_channel("translation", [0, 2], values, "CUBICSPLINE"))
    assert [sample_pose(clip, time)[2] for time in (0.5, 1, 2)] == approx_values(0.125, 1, 8)


def test_first_key_after_time_zero_is_extended_to_zero(read_clip):
    clip = read_clip(GltfBuilder().add_channel("translation", [0.5, 1.5], [Z, 3 * Z]))
    assert (clip.length, sample_pose(clip, 0.5)[2], sample_pose(clip, 1)[2]) == (1.5, 0, 1)


def test_yaw_accumulates_full_rotations_at_constant_rate(read_clip):
    rotations = [make_quaternion(Y, -2 * index) * (-1) ** index for index in range(5)]
    clip = read_clip(GltfBuilder().add_channel("rotation", range(5), rotations))
    assert [sample_pose(clip, time)[3] for time in (0.2, 4)] == approx_values(0.4, 8)


@pytest.mark.parametrize("axis", [X, Z], ids=["pitch", "roll"])
def test_pitch_or_roll_rotation_produces_zero_yaw(read_clip, axis):
    fractions = np.linspace(0, 1, 31)
    poses = [
        multiply_quaternions(
            make_quaternion(axis, math.tau * fraction),
            make_quaternion(Y, 0.05 * math.sin(3 * math.pi * fraction)),
        )
        for fraction in fractions
    ]
    yaws = [
        key[4]
        for key in read_clip(GltfBuilder().add_channel("rotation", fractions, poses)).root_motion
    ]
    assert max(map(abs, yaws)) < 0.15
    assert yaws[-1] == pytest.approx(0, abs=1e-5)


def test_default_root_is_topmost_animated_node(read_clip):
    builder = make_walk_animation().add_channel("translation", [0, 0.4], [Y, Y], node=2)
    builder.add_channel("translation", [0, 0.4], [X, Z], node=0)
    assert sample_pose(read_clip(builder, root=None), 0.4) == approx_values(-1, 2, 3, 0)


def test_root_without_keys_has_no_root_motion(read_clip):
    assert read_clip(make_walk_animation(), root="armature").root_motion == []


def test_normalized_interleaved_and_sparse_accessors_are_decoded(read_clip):
    builder = make_walk_animation().add_channel("rotation", [0, 0.4], [make_quaternion(Y, 0)] * 2)
    packed = np.array([[0, 0, 0, 32767, 7, 7], [0, -23170, 0, 23170, 7, 7]], "<i2").tobytes()
    view = builder.add_buffer_view(packed, byteStride=12)
    builder.json["accessors"][3].update(bufferView=view, componentType=5122, normalized=True)
    builder.json["accessors"][1]["sparse"] = {
        "count": 1,
        "indices": {
            "bufferView": builder.add_buffer_view(struct.pack("<I", 1)),
            "componentType": 5125,
        },
        "values": {"bufferView": builder.add_buffer_view(struct.pack("<3f", 5, 5, 9))},
    }
    assert sample_pose(read_clip(builder), 0.4) == approx_values(0, 0, 4, math.pi / 2)


@pytest.mark.parametrize("uri", ["http://127.0.0.1/a.bin", "//127.0.0.1/a", "%5C%5C127.0.0.1%5Ca"])
def test_non_relative_buffer_uri_raises(read_clip, uri):
    with pytest.raises(ImportProblem, match="expected a relative path"):
        read_clip(make_walk_animation().build_document(uri=uri))


def test_unknown_animation_or_node_lists_available_names(read_clip):
    with pytest.raises(ImportProblem, match=r"hero\.glb.*Available animations: 'Move'"):
        read_clip(make_walk_animation(), "Dodge")
    with pytest.raises(ImportProblem, match=r"Did you mean 'root'.*'hips', 'root', 'armature'"):
        read_clip(make_walk_animation(), root="Root")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (make_walk_animation().build_glb()[:-5], "truncated"),
        (b"Kaydara FBX Binary", "is an FBX file"),
        (b"solid cube", "not a glTF or GLB"),
        ({"frames": []}, "not a glTF 2.0"),
        (
            make_walk_animation().build_document(uri="gone.bin"),
            "'gone.bin', but the file is missing",
        ),
        (make_walk_animation(children=[1, 2]), "has a cycle"),
        (GltfBuilder().add_channel("translation", [1, 0], [X, Y]), "out of order"),
        (GltfBuilder().add_channel("translation", [0, 1], [X, Y + math.nan]), "NaN"),
        (GltfBuilder().add_channel("translation", [0, 1e30], [X, Y]), "too long"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_file_raises(read_clip, content, cause):
    with pytest.raises(ImportProblem, match=cause):
        read_clip(content)


def iterate_fields(container):
    for key, value in container.items() if isinstance(container, dict) else enumerate(container):
        yield container, key
        if isinstance(value, dict | list):
            yield from iterate_fields(value)


def test_corrupt_file_returns_finite_motion_or_raises_import_problem(read_clip):
    rng = random.Random(1)
    builder = make_walk_animation(scale=[2, 2, 2]).add_channel(
        "rotation", [0, 1], [make_quaternion(Y, 0), make_quaternion(Y, 1)]
    )
    invalid_values = [None, -1, 0, 1, 2**40, 1e308, math.nan, "", "x", [], [[]], {}, True]
    rejected_count = 0
    for attempt in range(400):
        if attempt % 2:
            content = copy.deepcopy(builder.build_embedded_document())
            container, key = rng.choice(list(iterate_fields(content)))
            container[key] = rng.choice(invalid_values)
        else:
            data = bytearray(builder.build_glb())
            offset = rng.choice([rng.randrange(20), rng.randrange(len(data)), -attempt % 80 - 80])
            data[offset] = rng.randrange(256)
            content = bytes(data)
        try:
            assert np.isfinite(
                read_clip(content, root=rng.choice(["root", None])).root_motion
            ).all()
        except ImportProblem as problem:
            assert problem.cause
            assert problem.remedy
            rejected_count += 1
    assert 0 < rejected_count < 400
