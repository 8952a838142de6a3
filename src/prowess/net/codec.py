"""Binary encoding of messages. Decoding treats all input as untrusted."""

import struct
import zlib
from collections.abc import Sequence
from math import isfinite
from typing import Any, get_args

from prowess.net.messages import (
    IDLE_COMMAND,
    MAX_AIM,
    MAX_BUTTONS,
    MAX_EVENTS,
    MAX_LOCKSTEP_PLAYERS,
    MAX_REQUEST_VALUES,
    MAX_REQUESTS,
    MAX_TEXT_LENGTH,
    MAX_TICKS_PER_MESSAGE,
    MOVE_STEPS,
    PROTOCOL_VERSION,
    Command,
    Frame,
    Frames,
    Hello,
    Inputs,
    Message,
    ProtocolError,
    Rejection,
    RequestCode,
    State,
    Target,
)

_MESSAGE_TYPES: tuple[Any, ...] = get_args(Message)
_FIELD_TYPES = {kind: tuple(kind.__annotations__.values()) for kind in _MESSAGE_TYPES}
_FLOAT = struct.Struct("<d")

# A command is encoded as these flags, then the fields that differ from the previous command.
_HAS_BUTTONS, _HAS_MOVE, _HAS_AIM, _HAS_REQUESTS, _NO_COMMAND = 1, 2, 4, 8, 16
_AIM_SIZE_SHIFT, _HAS_EVENTS = 5, 128
_MAX_VARINT = 2**63 - 1


class _Writer(bytearray):
    def write_varint(self, value: int) -> None:
        while value > 0x7F:
            self.append(value & 0x7F | 0x80)
            value >>= 7
        self.append(value)

    def write_pair_delta(self, pair: Sequence[int], previous: Sequence[int]) -> None:
        for value, previous_value in zip(
            pair, previous if len(previous) == 2 else (0, 0), strict=True
        ):
            self.write_varint(
                2 * (value - previous_value)
                if value >= previous_value
                else 2 * (previous_value - value) - 1
            )

    def write_blob(self, data: bytes) -> None:
        self.write_varint(len(data))
        self.extend(data)

    def write_target(self, target: Target, previous: Target) -> None:
        if len(target) == 1:
            self.write_varint(target[0])
        elif target:
            self.write_pair_delta(target, previous)

    def write_request(self, code: RequestCode, aim: Target) -> None:
        ability, target, values = code[0], code[1], code[2:]
        self.write_varint((ability * (MAX_REQUEST_VALUES + 1) + len(values)) * 3 + len(target))
        self.write_target(target, aim)
        for index, value in values:
            self.write_varint(index)
            self.extend(_FLOAT.pack(value))

    def write_commands(self, commands: Sequence[Command | None]) -> None:
        previous = IDLE_COMMAND
        for command in commands:
            if command is None:
                self.append(_NO_COMMAND)
                continue
            flags = _HAS_BUTTONS * (command.buttons != previous.buttons)
            flags |= _HAS_MOVE * (command.move != previous.move)
            flags |= _HAS_REQUESTS * bool(command.requests)
            if command.aim != previous.aim:
                flags |= _HAS_AIM | len(command.aim) << _AIM_SIZE_SHIFT
            self.write_varint(flags | _HAS_EVENTS * bool(command.events))
            if flags & _HAS_BUTTONS:
                self.write_varint(command.buttons)
            if flags & _HAS_MOVE:
                self.write_pair_delta(command.move, previous.move)
            if flags & _HAS_AIM:
                self.write_target(command.aim, previous.aim)
            if flags & _HAS_REQUESTS:
                self.write_varint(len(command.requests))
                for code in command.requests:
                    self.write_request(code, command.aim)
            if command.events:
                self.write_varint(len(command.events))
                for kind, payload in command.events:
                    self.write_varint(kind)
                    self.write_blob(payload)
            previous = command


class _Reader:
    def __init__(self, data: bytes) -> None:
        self.data, self.offset = data, 0

    def read_bytes(self, size: int) -> bytes:
        if self.offset + size > len(self.data):
            raise ProtocolError(
                f"truncated at {len(self.data)} bytes, expected at least {self.offset + size}"
            )
        self.offset += size
        return self.data[self.offset - size : self.offset]

    def read_varint(self, maximum: int = _MAX_VARINT, minimum: int = 0) -> int:
        data, offset = self.data, self.offset
        if offset < len(data) and minimum <= (value := data[offset]) <= maximum and value < 0x80:
            self.offset = offset + 1
            return value
        value = 0
        for shift in range(0, 70, 7):
            byte = self.read_bytes(1)[0]
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                if minimum <= value <= maximum:
                    return value
                break
        raise ProtocolError(f"integer {value} is out of range {minimum} to {maximum}, or too long")

    def read_pair_delta(self, previous: Sequence[int], limit: int) -> tuple[int, int]:
        x, z = previous if len(previous) == 2 else (0, 0)
        x_code, z_code = self.read_varint(), self.read_varint()
        x, z = x + ((x_code >> 1) ^ -(x_code & 1)), z + ((z_code >> 1) ^ -(z_code & 1))
        if not (-limit <= x <= limit and -limit <= z <= limit):
            raise ProtocolError(f"vector {(x, z)} is out of range {-limit} to {limit}")
        return x, z

    def read_text(self) -> str:
        try:
            return self.read_bytes(self.read_varint(4 * MAX_TEXT_LENGTH)).decode()
        except UnicodeDecodeError:
            raise ProtocolError("a string is not valid UTF-8") from None

    def read_target(self, size: int, previous: Target) -> Target:
        if size == 2:
            return self.read_pair_delta(previous, MAX_AIM)
        return (self.read_varint(minimum=1),) if size else ()

    def read_blob(self) -> bytes:
        return self.read_bytes(self.read_varint())

    def read_request(self, aim: Target) -> RequestCode:
        code, size = divmod(self.read_varint(), 3)
        ability, value_count = divmod(code, MAX_REQUEST_VALUES + 1)
        target = self.read_target(size, aim)
        values: list[tuple[int, float]] = [
            (self.read_varint(), _FLOAT.unpack(self.read_bytes(_FLOAT.size))[0])
            for _ in range(value_count)
        ]
        if not all(isfinite(value) for _, value in values):
            raise ProtocolError("a request has a value that is not finite")
        return ability, target, *values

    def read_commands(self, count: int) -> list[Command | None]:
        commands: list[Command | None] = []
        buttons, move, aim = IDLE_COMMAND[:3]
        for _index in range(count):
            flags = self.read_varint(0xFF)
            if flags == _NO_COMMAND:
                commands.append(None)
                continue
            has_events, flags = flags & _HAS_EVENTS, flags & ~_HAS_EVENTS
            if flags & _NO_COMMAND or flags >> _AIM_SIZE_SHIFT > (2 if flags & _HAS_AIM else 0):
                raise ProtocolError(f"a command has invalid flags {flags:#x}")
            if flags & _HAS_BUTTONS:
                buttons = self.read_varint(2**MAX_BUTTONS - 1)
            if flags & _HAS_MOVE:
                move = self.read_pair_delta(move, MOVE_STEPS)
            if flags & _HAS_AIM:
                aim = self.read_target(flags >> _AIM_SIZE_SHIFT, aim)
            command = Command(buttons, move, aim)
            if flags & _HAS_REQUESTS:
                requests = [
                    self.read_request(aim) for _ in range(self.read_varint(MAX_REQUESTS, 1))
                ]
                command = command._replace(requests=tuple(requests))
            if has_events:
                event_count = self.read_varint(MAX_EVENTS, 1)
                events = [(self.read_varint(), self.read_blob()) for _ in range(event_count)]
                command = command._replace(events=tuple(events))
            commands.append(command)
        return commands

    def read_seats(self) -> list[int]:
        mask = self.read_varint(2**MAX_LOCKSTEP_PLAYERS - 1)
        return [seat for seat in range(mask.bit_length()) if mask >> seat & 1]


def encode_integers(values: Sequence[int]) -> bytes:
    """Return zigzag varints, as `replication.varints` writes for an array."""
    writer = _Writer()
    for value in values:
        writer.write_varint(value << 1 ^ value >> 63)
    return bytes(writer)


def decompress_bytes(data: bytes, max_bytes: int) -> bytes:
    decompressor = zlib.decompressobj()
    try:
        result = decompressor.decompress(data, max_bytes)
    except zlib.error:
        raise ProtocolError("the compressed data is corrupt") from None
    if not decompressor.eof:
        raise ProtocolError(f"the compressed data is truncated, or exceeds {max_bytes >> 20} MiB")
    return result


def encode_message(message: Message) -> bytes:
    writer = _Writer([_MESSAGE_TYPES.index(type(message))])
    if isinstance(message, Inputs):
        writer.write_varint(message.first_tick)
        writer.write_varint(len(message.commands))
        writer.write_commands(message.commands)
    elif isinstance(message, Frames):
        seats = sorted({seat for frame in message.frames for seat in frame})
        writer.write_varint(message.first_tick)
        writer.write_varint(len(message.frames))
        writer.write_varint(sum(1 << seat for seat in seats))
        for seat in seats:
            writer.write_commands([frame.get(seat) for frame in message.frames])
        if message.checksum is not None:
            writer.extend(message.checksum.to_bytes(8, "little"))
    elif isinstance(message, State):
        writer.write_varint(message.tick)
        writer.write_varint(sum(1 << seat for seat in message.actor_ids))
        for seat in sorted(message.actor_ids):
            writer.write_varint(message.actor_ids[seat])
        writer.extend(message.compressed_world)
    else:
        for field in message:
            if isinstance(field, int):
                writer.write_varint(field)
            else:
                writer.write_blob(field.encode() if isinstance(field, str) else field)
    return bytes(writer)


def _read_frames(reader: _Reader) -> Frames:
    first_tick, count = reader.read_varint(minimum=1), reader.read_varint(MAX_TICKS_PER_MESSAGE, 1)
    frames: tuple[Frame, ...] = tuple({} for _ in range(count))
    for seat in reader.read_seats():
        for frame, command in zip(frames, reader.read_commands(count), strict=True):
            if command is not None:
                frame[seat] = command
    has_checksum = reader.offset < len(reader.data)
    return Frames(
        first_tick, frames, int.from_bytes(reader.read_bytes(8), "little") if has_checksum else None
    )


def _read_message(reader: _Reader) -> Message:
    message_type = _MESSAGE_TYPES[reader.read_varint(len(_MESSAGE_TYPES) - 1)]
    if message_type is Frames:
        return _read_frames(reader)
    if message_type is Inputs:
        first_tick, count = (
            reader.read_varint(minimum=1),
            reader.read_varint(MAX_TICKS_PER_MESSAGE, 1),
        )
        commands = tuple(command for command in reader.read_commands(count) if command is not None)
        if len(commands) < count:
            raise ProtocolError(f"Inputs has {len(commands)} commands, expected {count}")
        return Inputs(first_tick, commands)
    if message_type is State:
        tick = reader.read_varint()
        actor_ids = {seat: reader.read_varint(minimum=1) for seat in reader.read_seats()}
        return State(tick, actor_ids, reader.read_bytes(len(reader.data) - reader.offset))
    if message_type is Hello:
        version = reader.read_varint()
        if version != PROTOCOL_VERSION:
            # Skip the rest of another version's Hello, so that the server can report the mismatch.
            reader.offset = len(reader.data)
            return Hello(version)
        texts = [reader.read_text() for _ in range(4)]
        return Hello(version, texts[0], texts[1], texts[2], texts[3], reader.read_blob())
    if message_type is Rejection:
        return Rejection(reader.read_text())
    fields = [
        reader.read_varint() if field_type is int else reader.read_blob()
        for field_type in _FIELD_TYPES[message_type]
    ]
    message: Message = message_type(*fields)
    return message


def decode_message(data: bytes) -> Message:
    """Return the message in `data`. Invalid data raises only `ProtocolError`."""
    reader = _Reader(data)
    message = _read_message(reader)
    if reader.offset != len(data):
        raise ProtocolError(f"{len(data) - reader.offset} trailing bytes")
    return message
