"""Text decoding for all project files."""

import json


def decode_text(data: bytes) -> str:
    """Decode `data`, detecting the encoding as `json.loads` does.

    YAML 1.2 specifies the same detection, and Unreal writes UTF-16 for non-ASCII text.
    """
    return data.decode(json.detect_encoding(data))


def get_error_line(error: UnicodeDecodeError) -> int:
    return error.object.count(b"\n", 0, error.start) + 1
