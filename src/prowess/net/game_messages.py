"""Join data and game messages: JSON, validated against the types that the game declares."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from prowess.assets import UnknownName

MAX_CLIENT_PAYLOAD_BYTES = 512
MAX_SERVER_PAYLOAD_BYTES = 1 << 16


class Message(NamedTuple):
    """A game message. `seat` is its sender's, or None if the server sent it."""

    name: str
    value: Any
    tick: int
    seat: int | None = None


class PayloadType:
    """Converts the values of one type to and from JSON. Both directions raise `ValueError`."""

    def __init__(self, label: str, annotation: Any, max_bytes: int) -> None:
        self._label, self._max_bytes, self._adapter = label, max_bytes, None
        if annotation is not None:
            from pydantic import TypeAdapter

            self._adapter = TypeAdapter[Any](annotation)

    def encode_value(self, value: Any) -> bytes:
        if self._adapter is None:
            payload = b"" if value is None else b"?"
        else:
            try:
                data = self._adapter.dump_python(value, mode="json", warnings=False)
                payload = json.dumps(data, ensure_ascii=False, separators=(",", ":")).encode()
            except ValueError as error:
                raise ValueError(f"{self._label} cannot be written as JSON: {error}") from None
        self.decode_value(payload)
        return payload

    def decode_value(self, payload: bytes) -> Any:
        if len(payload) > self._max_bytes:
            raise ValueError(f"{self._label} has {len(payload)} bytes (limit {self._max_bytes})")
        if self._adapter is None:
            if payload:
                raise ValueError(f"{self._label} must be None, since the game declares no type")
            return None
        from pydantic import ValidationError

        try:
            value = self._adapter.validate_json(payload, strict=True)
            json.dumps(json.loads(payload), allow_nan=False)
        except ValidationError as error:
            detail = error.errors()[0]
            path = "".join(f".{key!s:.40}" for key in detail["loc"])
            raise ValueError(f"{self._label}{path} is invalid: {detail['msg']}") from None
        except ValueError:
            raise ValueError(f"{self._label} has a number that is not finite") from None
        return value


class MessageTypes:
    """The messages of one direction. A message is sent as its index in `names`."""

    def __init__(self, member: str, annotations: Mapping[str, Any], max_bytes: int) -> None:
        if not isinstance(annotations, Mapping):
            raise TypeError(f"Game.{member} must map names to types, not {annotations!r:.60}.")
        self._member, self.names = member, tuple(annotations)
        self._types = [
            PayloadType(f"The message {name!r}", annotation, max_bytes)
            for name, annotation in annotations.items()
        ]

    def encode_message(self, name: str, value: Any) -> tuple[int, bytes]:
        if name not in self.names:
            raise UnknownName(f"entry of Game.{self._member}", name, self.names)
        index = self.names.index(name)
        return index, self._types[index].encode_value(value)

    def decode_message(self, index: int, payload: bytes, tick: int, seat: int | None) -> Message:
        if not 0 <= index < len(self.names):
            raise ValueError(f"message index {index} is not in Game.{self._member}")
        return Message(self.names[index], self._types[index].decode_value(payload), tick, seat)
