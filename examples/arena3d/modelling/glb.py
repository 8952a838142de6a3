"""Builds flat-shaded, rigidly skinned models, and writes them as GLB files.

Coordinates are glTF's: +X is the character's left, +Y is up and +Z is its front.
"""

import json
import struct
from collections import defaultdict

import numpy as np

FRAME_RATE = 30
COMPONENT_TYPES = {"uint8": 5121, "uint16": 5123, "float32": 5126}
ACCESSOR_TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


def compute_quaternion(degrees):
    """Return (x, y, z, w) for rotations about X, Y and Z, applied in the order Z, X, Y."""
    (sx, sy, sz), (cx, cy, cz) = np.sin(np.radians(degrees) / 2), np.cos(np.radians(degrees) / 2)
    return np.array(
        [
            cy * sx * cz + sy * cx * sz,
            sy * cx * cz - cy * sx * sz,
            cy * cx * sz - sy * sx * cz,
            cy * cx * cz + sy * sx * sz,
        ]
    )


def rotate_points(points, degrees):
    *axis, w = compute_quaternion(degrees)
    return points + 2 * np.cross(axis, np.cross(axis, points) + w * points)


class Model:
    def __init__(self, joints=None):
        """`joints` maps each name to (parent, rest position in the model), parents first."""
        self.joints, self.animations = joints or {}, {}
        self.triangles = defaultdict(list)

    def add_prism(self, joint, center, size, color, *, sides=4, top=1, bottom=1, turn=(0, 0, 0)):
        """Add an upright prism whose ends are scaled by `top` and `bottom`, then turned."""
        angles = (np.arange(sides) + 0.5) * 2 * np.pi / sides
        ring = np.column_stack([np.sin(angles), 0 * angles, np.cos(angles)]) / np.cos(np.pi / sides)
        upper, lower = (
            rotate_points((ring * scale + (0, y, 0)) * size / 2, turn) + center
            for scale, y in ((top, 1), (bottom, -1))
        )
        for face in (upper, lower[::-1]):
            self.add_polygon(joint, face, color)
        for index in range(sides):
            corners = [lower[index - 1], lower[index], upper[index], upper[index - 1]]
            self.add_polygon(joint, np.array(corners), color)

    def add_polygon(self, joint, corners, color):
        """Add a convex polygon. A color with a fourth component goes in the unlit mesh `glow`."""
        joint_index = list(self.joints).index(joint) if joint else 0
        for index in range(2, len(corners)):
            first, second, third = triangle = corners[[0, index - 1, index]]
            normal = np.cross(second - first, third - first)
            if length := np.linalg.norm(normal).round(9):
                self.triangles["glow" if len(color) == 4 else "body"] += [
                    (*corner, *normal / length, *color[:3], 255, joint_index) for corner in triangle
                ]

    def add_animation(self, name, rest_pose, keys):
        """`keys` maps seconds to poses, which override `rest_pose`.

        A pose maps a joint to its rotation in degrees, and `JOINT_offset` to its translation.
        """
        times = np.arange(round(max(keys) * FRAME_RATE) + 1) / FRAME_RATE
        poses = [rest_pose | pose for pose in keys.values()]
        # Ease in and out of each key.
        index, fraction = np.divmod(np.interp(times, list(keys), range(len(keys))), 1)
        eased = index + fraction * fraction * (3 - 2 * fraction)
        self.animations[name] = times, {}
        for channel in dict.fromkeys(channel for pose in poses for channel in pose):
            values = np.array([pose.get(channel, (0, 0, 0)) for pose in poses])
            samples = [np.interp(eased, range(len(keys)), column) for column in values.T]
            self.animations[name][1][channel] = np.column_stack(samples)

    def add_root_motion(self, name, compute_offset):
        """Move the joint `root` by `compute_offset(progress)`, for progress from 0 to 1."""
        times, channels = self.animations[name]
        channels["root_offset"] = np.array([compute_offset(time / times[-1]) for time in times])

    def get_local_position(self, joint):
        parent, position = self.joints[joint]
        return np.subtract(position, self.joints[parent][1] if parent else 0, dtype=float)

    def write(self, path):
        file, names = GlbFile(), list(self.joints)
        nodes = file.document["nodes"]
        for joint in names:
            children = [index for index, name in enumerate(names) if self.joints[name][0] == joint]
            node = {"name": joint, "translation": self.get_local_position(joint).tolist()}
            nodes.append(node | ({"children": children} if children else {}))
        for name, vertices in self.triangles.items():
            mesh = file.add_mesh(name, np.array(vertices), is_skinned=bool(names))
            nodes.append({"name": name, "mesh": mesh} | ({"skin": 0} if names else {}))
        top_nodes = [0] * bool(names) + list(range(len(names), len(nodes)))
        nodes.append({"name": path.stem, "children": top_nodes})
        file.document |= {"scene": 0, "scenes": [{"nodes": [len(nodes) - 1]}]}
        if names:
            inverse_binds = np.tile(np.eye(4), (len(names), 1, 1))
            inverse_binds[:, 3, :3] -= [position for _, position in self.joints.values()]
            accessor = file.add_accessor(inverse_binds.reshape(-1, 16))
            skin = {"joints": list(range(len(names))), "inverseBindMatrices": accessor}
            file.document["skins"].append(skin)
        for name, (times, channels) in self.animations.items():
            tracks = []
            for channel, samples in channels.items():
                if (joint := channel.removesuffix("_offset")) == channel:
                    track = "rotation", [compute_quaternion(sample) for sample in samples]
                else:
                    track = "translation", samples + self.get_local_position(joint)
                tracks.append((names.index(joint), *track))
            file.add_animation(name, times, tracks)
        path.write_bytes(file.encode())


class GlbFile:
    def __init__(self):
        self.document, self.buffer = defaultdict(list, asset={"version": "2.0"}), b""

    def add_item(self, key, item):
        self.document[key].append(item)
        return len(self.document[key]) - 1

    def add_accessor(self, rows, dtype="float32", **options):
        rows = np.asarray(rows).round(5).astype(dtype)
        view = {"buffer": 0, "byteOffset": len(self.buffer), "byteLength": rows.nbytes}
        self.buffer += rows.tobytes()
        accessor = {
            "bufferView": self.add_item("bufferViews", view),
            "componentType": COMPONENT_TYPES[dtype],
            "type": ACCESSOR_TYPES[rows.shape[1]],
            "count": len(rows),
            "min": rows.min(axis=0).tolist(),
            "max": rows.max(axis=0).tolist(),
        }
        return self.add_item("accessors", accessor | options)

    def add_mesh(self, name, vertices, is_skinned):
        attributes = {
            "POSITION": self.add_accessor(vertices[:, :3]),
            "NORMAL": self.add_accessor(vertices[:, 3:6]),
            "COLOR_0": self.add_accessor(vertices[:, 6:10], "uint8", normalized=True),
        }
        if is_skinned:
            attributes["JOINTS_0"] = self.add_accessor(vertices[:, 10:] * (1, 0, 0, 0), "uint8")
            attributes["WEIGHTS_0"] = self.add_accessor(np.tile((1, 0, 0, 0), (len(vertices), 1)))
        primitive = {
            "attributes": attributes,
            "material": self.add_item("materials", {"name": name}),
        }
        return self.add_item("meshes", {"name": name, "primitives": [primitive]})

    def add_animation(self, name, times, tracks):
        time_accessor = self.add_accessor(times[:, None])
        animation = {"name": name, "channels": [], "samplers": []}
        for index, (node, path, values) in enumerate(tracks):
            animation["channels"].append({"sampler": index, "target": {"node": node, "path": path}})
            sampler = {"input": time_accessor, "output": self.add_accessor(values)}
            animation["samplers"].append(sampler)
        self.add_item("animations", animation)

    def encode(self):
        text = json.dumps(self.document | {"buffers": [{"byteLength": len(self.buffer)}]}).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.buffer), b"BIN") + self.buffer
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
