"""Parsing of glTF and GLB files, and decoding of their accessors into arrays."""

import base64
import re
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from prowess.assets.importers.file_reading import decode_file, parse_json, read_bytes
from prowess.assets.importers.results import REEXPORT_HINT, ImportProblem, make_import_problem
from prowess.assets.name_lookup import quote_value

FloatArray = NDArray[np.float64]

MAX_BYTES = 2**30
MAX_KEYS = 1_000_000
_COMPONENT_DTYPES = {5120: "<i1", 5121: "<u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_GLB_HEADER_BYTES = 12
_CHUNK_HEADER = struct.Struct("<I4s")  # length, type
_COMPONENT_COUNTS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4}
# Matches a URI scheme, a drive letter, an absolute path or a UNC path.
_NOT_RELATIVE = re.compile(r"[A-Za-z][\w+.-]*:|[/\\]")


class GltfFormatError(ValueError):
    """The file violates the glTF specification."""


def check_format(condition: bool, message: str) -> None:
    if not condition:
        raise GltfFormatError(message)


def get_item(items: list[Any], index: Any, noun: str) -> Any:
    """Return `items[index]`. Raise GltfFormatError for a negative or invalid `index`."""
    check_format(
        type(index) is int and 0 <= index < len(items),
        f"{noun} {quote_value(index)} does not exist",
    )
    return items[index]


class GltfFile:
    """A glTF file whose objects and buffers are loaded on demand."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._blob: bytes | None = None
        self._buffers: dict[int, bytes] = {}
        data = read_bytes(path, MAX_BYTES)
        hint = "Export it as glTF 2.0 (.glb or .gltf)."
        if data.startswith(b"glTF"):
            text = self._unpack_glb(data)
        elif b"{" in data[:64]:
            text = decode_file(path, data)
        else:
            raise make_import_problem(path, "is not a glTF or GLB file", hint)
        self.json = parse_json(path, text)
        asset = self.json.get("asset") if isinstance(self.json, dict) else None
        if not (isinstance(asset, dict) and str(asset.get("version")).startswith("2")):
            raise make_import_problem(path, "is not a glTF 2.0 file", hint)

    def _unpack_glb(self, data: bytes) -> str:
        if len(data) < max(int.from_bytes(data[8:12], "little"), 20):
            raise make_import_problem(
                self.path, f"is truncated after {len(data):,} bytes", REEXPORT_HINT
            )
        chunks: dict[bytes, bytes] = {}
        offset, file_length = _GLB_HEADER_BYTES, int.from_bytes(data[8:12], "little")
        # The JSON and binary chunks come first. Any others belong to extensions.
        for _ in range(2):
            if offset + _CHUNK_HEADER.size <= file_length:
                length, chunk_type = _CHUNK_HEADER.unpack_from(data, offset)
                offset += _CHUNK_HEADER.size + length
                chunks[chunk_type] = data[offset - length : offset]
        check_format(b"JSON" in chunks, "the JSON chunk is missing")
        self._blob = chunks.get(b"BIN\0")
        return decode_file(self.path, chunks[b"JSON"])

    def _get_entry(self, key: str, index: Any) -> dict[str, Any]:
        return get_item(self.json.get(key, []), index, key.removesuffix("s"))

    def read_accessor(self, index: Any, component_count: int) -> FloatArray:
        """Return the accessor's values, with shape (element count, `component_count`)."""
        accessor = self._get_entry("accessors", index)
        count = accessor["count"]
        check_format(
            _COMPONENT_COUNTS.get(accessor["type"]) == component_count,
            f"accessor {index} has type {quote_value(accessor['type'])}; "
            f"expected {component_count} components",
        )
        check_format(
            0 < count <= MAX_KEYS,
            f"accessor {index} has {quote_value(count)} keys; expected 1 to {MAX_KEYS:,}",
        )
        dtype = np.dtype(_COMPONENT_DTYPES[accessor["componentType"]])
        values = np.zeros((count, component_count))
        if accessor.get("bufferView") is not None:
            values[:] = self._read_elements(accessor, dtype, count, component_count)
        if sparse := accessor.get("sparse"):
            index_type = np.dtype(_COMPONENT_DTYPES[sparse["indices"]["componentType"]])
            rows = self._read_elements(sparse["indices"], index_type, sparse["count"], 1)[:, 0]
            values[rows] = self._read_elements(
                sparse["values"], dtype, sparse["count"], component_count
            )
        if accessor.get("normalized") and dtype.kind != "f":
            values = np.maximum(values / np.iinfo(dtype).max, -1)
        check_format(bool(np.isfinite(values).all()), f"accessor {index} contains NaN or infinity")
        return values

    def _read_elements(
        self, view_reference: Any, dtype: np.dtype[Any], count: int, component_count: int
    ) -> NDArray[Any]:
        view = self._get_entry("bufferViews", view_reference["bufferView"])
        if any("meshopt" in name for name in view.get("extensions") or ()):
            hint = "Export it without meshopt compression."
            raise make_import_problem(self.path, "has meshopt-compressed animations", hint)
        data = self._get_buffer(view["buffer"])
        element_size = dtype.itemsize * component_count
        stride = view.get("byteStride") or element_size
        view_start, start = view.get("byteOffset") or 0, view_reference.get("byteOffset") or 0
        is_in_bounds = min(view_start, start, count - 1, stride - element_size) >= 0
        is_in_bounds &= (
            start + stride * (count - 1) + element_size
            <= view["byteLength"]
            <= len(data) - view_start
        )
        check_format(is_in_bounds, "an accessor exceeds the bounds of its buffer")
        return np.ndarray(
            (count, component_count), dtype, data, view_start + start, (stride, dtype.itemsize)
        )

    def _get_buffer(self, index: int) -> bytes:
        if index not in self._buffers:
            buffer = self._get_entry("buffers", index)
            uri = buffer.get("uri")
            data = (self._blob or b"") if uri is None else self._read_buffer_uri(uri)
            if len(data) < buffer["byteLength"]:
                is_external = uri and not uri.startswith("data:")
                name = f" {quote_value(uri)}" if is_external else ""
                raise make_import_problem(
                    self.path, f"has a truncated buffer{name} of {len(data):,} bytes", REEXPORT_HINT
                )
            self._buffers[index] = data
        return self._buffers[index]

    def _read_buffer_uri(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(";base64,")[2])
        name = unquote(uri)
        if _NOT_RELATIVE.match(name):
            cause = f"has the buffer URI {quote_value(uri)}; expected a relative path or a data URI"
            raise make_import_problem(
                self.path, cause, "Export it as .glb, or with its .bin file in the same directory."
            )
        try:
            return read_bytes(self.path.parent / name, MAX_BYTES)
        except ImportProblem as problem:
            cause = f"references the buffer {quote_value(name)}, but {problem.cause}"
            raise make_import_problem(self.path, cause, problem.remedy) from None
