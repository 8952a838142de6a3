"""Player input, its quantization to commands, and buffering between ticks."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from prowess.arguments import check_ground_point, check_number
from prowess.assets import UnknownName
from prowess.net.messages import (
    AIM_STEPS,
    IDLE_COMMAND,
    MAX_AIM,
    MAX_REQUEST_VALUES,
    MAX_REQUESTS,
    MOVE_STEPS,
    Command,
    ProtocolError,
    RequestCode,
    Target,
)
from prowess.world import Actor, World

Aim = Actor | tuple[float, float] | None
MAX_MOVE_DRIFT, MAX_AIM_DRIFT = MOVE_STEPS // 3, 3 * AIM_STEPS


class Request(NamedTuple):
    """A request to activate an ability. `target` is an actor, an (x, z) point or None."""

    ability: str
    target: Aim = None
    values: Mapping[str, float] | None = None
    """Caller values, as `Game.request_values` allows them."""


class Input(NamedTuple):
    """A player's input. `requests` execute once; the other fields are held until they change."""

    buttons: Collection[str] = frozenset()
    move: tuple[float, float] = (0.0, 0.0)
    """An (x, z) direction. Its length is clamped to 1."""
    aim: Aim = None
    requests: Sequence[Request | str] = ()


def _clamp_to_unit_length(x: float, z: float) -> tuple[float, float]:
    length = max(1.0, math.sqrt(x * x + z * z))
    return x / length, z / length


def _get_name_index(noun: str, name: str, allowed: Sequence[str]) -> int:
    if name not in allowed:
        raise UnknownName(noun, name, allowed)
    return allowed.index(name)


class InputQuantizer:
    """Converts between `Input` and `Command`, for the buttons and abilities that a game allows."""

    def __init__(
        self,
        world: World,
        buttons: Sequence[str],
        abilities: Sequence[str],
        request_values: Mapping[str, Mapping[str, tuple[float, float]]],
    ) -> None:
        self.world, self.buttons, self.abilities = world, tuple(buttons), tuple(abilities)
        self.value_ranges: list[list[tuple[str, float, float]]] = [[] for _ in abilities]
        """For each ability, the name, minimum and maximum of each allowed caller value."""
        for ability, ranges in request_values.items():
            if len(ranges) > MAX_REQUEST_VALUES:
                raise ValueError(
                    f"Game.request_values has {len(ranges)} values for {ability} "
                    f"(limit {MAX_REQUEST_VALUES}). Send the others as a message."
                )
            index = _get_name_index("entry of Game.abilities", ability, self.abilities)
            for name, (minimum, maximum) in ranges.items():
                world.catalog.values.id(name)
                minimum = check_number(minimum, f"The minimum of {name}")
                maximum = check_number(maximum, f"The maximum of {name}", minimum)
                self.value_ranges[index].append((name, minimum, maximum))

    def quantize_input(self, input: Input, id_limit: int) -> Command:
        """Return the command. Actors with ids from `id_limit` up are sent as their positions."""
        if not isinstance(input, Input):
            raise TypeError(f"input must be a prowess.net.Input, not {input!r:.60}.")
        for field in ("buttons", "requests"):
            if isinstance(value := getattr(input, field), str | Request):
                raise TypeError(f"Input.{field} must be a list, not {value!r:.60}. Wrap it in [].")
        if len(input.requests) > MAX_REQUESTS:
            raise ValueError(
                f"Input.requests has {len(input.requests)} entries; at most {MAX_REQUESTS} are "
                "allowed. Send the rest in a later update."
            )
        buttons = sum(
            {
                1 << _get_name_index("entry of Game.buttons", button, self.buttons)
                for button in input.buttons
            }
        )
        x, z = _clamp_to_unit_length(*check_ground_point(input.move, "move"))
        requests = tuple(self._quantize_request(request, id_limit) for request in input.requests)
        move = (round(x * MOVE_STEPS), round(z * MOVE_STEPS))
        return Command(buttons, move, self._quantize_aim(input.aim, id_limit), requests)

    def _quantize_request(self, request: Request | str, id_limit: int) -> RequestCode:
        ability, aim, values = Request(request) if isinstance(request, str) else Request(*request)
        index = _get_name_index("entry of Game.abilities", ability, self.abilities)
        ranges, codes = self.value_ranges[index], []
        for name, value in (values or {}).items():
            noun = f"value of {ability} in Game.request_values"
            value_index = _get_name_index(noun, name, [entry[0] for entry in ranges])
            codes.append((value_index, check_number(value, *ranges[value_index])))
        return index, self._quantize_aim(aim, id_limit), *codes

    def _quantize_aim(self, aim: Any, id_limit: int) -> Target:
        if isinstance(aim, Actor):
            if aim.world is not self.world:
                raise ValueError(f"{aim!r} belongs to another world. Use `session.world`.")
            if not aim.alive:
                return ()
            if aim.id < id_limit:
                return (aim.id,)
            # The actor is only predicted: the server may assign its id to another actor.
            aim = aim.position
        if aim is None:
            return ()
        return tuple(
            max(-MAX_AIM, min(MAX_AIM, round(coordinate * AIM_STEPS)))
            for coordinate in check_ground_point(aim, "aim")
        )

    def validate_command(self, command: Command) -> None:
        if command.buttons >> len(self.buttons):
            raise ProtocolError(
                f"button index {command.buttons.bit_length() - 1} is not in Game.buttons"
            )
        for code in command.requests:
            if code[0] >= len(self.abilities):
                raise ProtocolError(f"ability index {code[0]} is not in Game.abilities")
            ranges = self.value_ranges[code[0]]
            for index, value in code[2:]:
                if not (index < len(ranges) and ranges[index][1] <= value <= ranges[index][2]):
                    raise ProtocolError(f"value {index} of {value} is not in Game.request_values")

    def dequantize_command(self, command: Command) -> Input:
        return Input(
            frozenset(name for bit, name in enumerate(self.buttons) if command.buttons >> bit & 1),
            _clamp_to_unit_length(command.move[0] / MOVE_STEPS, command.move[1] / MOVE_STEPS),
            self._dequantize_aim(command.aim),
            tuple(map(self._dequantize_request, command.requests)),
        )

    def _dequantize_request(self, code: RequestCode) -> Request:
        values = {self.value_ranges[code[0]][index][0]: value for index, value in code[2:]}
        return Request(self.abilities[code[0]], self._dequantize_aim(code[1]), values or None)

    def _dequantize_aim(self, target: Target) -> Aim:
        if len(target) == 2:
            return target[0] / AIM_STEPS, target[1] / AIM_STEPS
        try:
            actor = self.world.actor(target[0]) if target else None
        except ValueError:
            return None
        return actor if actor is not None and actor.alive else None


def _is_near(first: Target, second: Target, tolerance: int) -> bool:
    if len(first) != 2 or len(second) != 2:
        return first == second
    return max(abs(first[0] - second[0]), abs(first[1] - second[1])) <= tolerance


def _has_drifted_only(command: Command, previous: Command) -> bool:
    return (
        (command.buttons, command.requests) == (previous.buttons, ())
        and any(command.move) == any(previous.move)
        and _is_near(command.move, previous.move, MAX_MOVE_DRIFT)
        and _is_near(command.aim, previous.aim, MAX_AIM_DRIFT)
    )


class InputBuffer:
    """Accumulates input between ticks, so that no tap or request is lost."""

    def __init__(self) -> None:
        self.held_command = self._last_command = IDLE_COMMAND
        self._tapped_buttons = 0
        self._requests: tuple[RequestCode, ...] = ()

    def push_command(self, command: Command) -> None:
        self._tapped_buttons |= command.buttons & ~self.held_command.buttons
        self._requests = (self._requests + command.requests)[: 4 * MAX_REQUESTS]
        self.held_command = command.drop_requests()

    def pop_command(self, exact: bool = True) -> Command:
        """Return the next command. Unless `exact`, defer small drifts to save bandwidth."""
        buttons, move, aim = self.held_command[:3]
        command = Command(buttons | self._tapped_buttons, move, aim, self._requests[:MAX_REQUESTS])
        self._tapped_buttons, self._requests = 0, self._requests[MAX_REQUESTS:]
        if not exact and _has_drifted_only(command, self._last_command):
            return self._last_command
        self._last_command = command.drop_requests()
        return command
