"""Binding a game's keys and buttons to one actor's abilities."""

from collections import deque
from collections.abc import Hashable
from typing import Any, NamedTuple

from prowess.arguments import check_number
from prowess.assets import UnknownName
from prowess.scripted.handles import ScriptedActor
from prowess.world.handles.actor import Actor
from prowess.world.handles.outcomes import Outcome
from prowess.world.runtime.hooks import MAX_SECONDS, convert_to_flicks

DEFAULT_SECONDS = {"press": 0.0, "release": 0.0, "hold": 0.5, "double_tap": 0.3}
MAX_QUEUED_EDGES = 4  # per button; further taps are dropped


class Binding(NamedTuple):
    ability: str
    on: str
    window_flicks: int
    end_on_release: bool


class InputMap:
    """The game reports each key with `press` and `release`. A key is any hashable value.

    An ability is activated with the actor's `aim`. Its key also drives its asset's `input` button,
    which its waits and tasks read. Durations are in world time.
    """

    def __init__(self, actor: ScriptedActor) -> None:
        if not isinstance(actor, ScriptedActor):
            raise TypeError(f"An InputMap takes an actor of a ScriptedWorld, not {actor!r:.60}.")
        self.actor = actor
        self._bindings: dict[Hashable, list[Binding]] = {}
        self._indicator_keys: dict[Hashable, bool] = {}
        self._press_times: dict[Hashable, int] = {}
        self._double_tap_deadlines: dict[tuple[Hashable, Binding], int] = {}
        self._hold_deadlines: dict[tuple[Hashable, Binding], int] = {}
        self._button_edges: dict[str, deque[bool]] = {}
        self._is_closed = False
        actor.world.add_request_system(self._activate_completed_holds)
        actor.world.add_result_system(self._apply_next_edges)

    def bind(
        self,
        key: Hashable,
        ability: str,
        on: str = "press",
        seconds: float | None = None,
        *,
        end_on_release: bool = False,
    ) -> None:
        """Activate `ability` on `press`, `release`, `hold` or `double_tap`.

        `seconds` is how long a hold lasts, or the longest gap between two taps.
        """
        self.actor.world.catalog.abilities.id(ability)
        if on not in DEFAULT_SECONDS:
            raise UnknownName("kind of input", on, DEFAULT_SECONDS)
        if seconds is not None and not DEFAULT_SECONDS[on]:
            raise ValueError(f"`seconds` applies to hold and double_tap, not to on={on!r}.")
        seconds = DEFAULT_SECONDS[on] if seconds is None else seconds
        window = convert_to_flicks(check_number(seconds, "seconds", 0, MAX_SECONDS))
        binding = Binding(ability, on, window, end_on_release)
        if binding not in self._bindings.setdefault(key, []):
            self._bindings[key].append(binding)

    def bind_confirm(self, key: Hashable) -> None:
        """While the actor has an indicator, this key confirms it and does nothing else."""
        self._indicator_keys[key] = True

    def bind_cancel(self, key: Hashable) -> None:
        """While the actor has an indicator, this key cancels it and does nothing else."""
        self._indicator_keys[key] = False

    def unbind(self, key: Hashable) -> None:
        self._release_key(key)
        self._bindings.pop(key, None)
        self._indicator_keys.pop(key, None)

    def close(self) -> None:
        """Release every key, and remove the map's systems from the world."""
        if self._is_closed:
            return
        self._is_closed = True
        for key in list(self._bindings | self._indicator_keys):
            self.unbind(key)
        if self.actor.alive:
            for button in self._button_edges:
                self.actor.release(button)
        self.actor.world.remove_system(self._activate_completed_holds)
        self.actor.world.remove_system(self._apply_next_edges)

    def press(self, key: Hashable) -> list[Outcome]:
        """Return the outcome of each activation. A repeated press does nothing."""
        if key in self._press_times or not self.actor.alive:
            return []
        if key in self._indicator_keys and (indicator := self.actor.indicator):
            (indicator.confirm if self._indicator_keys[key] else indicator.cancel)()
            return []
        now = self._press_times[key] = self.actor._engine.clock.now
        self._queue_button_edges(key)
        triggered_bindings = []
        for binding in self._bindings.get(key, ()):
            if binding.on == "hold":
                self._hold_deadlines[key, binding] = now + binding.window_flicks
            elif binding.on == "double_tap" and now > self._double_tap_deadlines.pop(
                (key, binding), -1
            ):
                self._double_tap_deadlines[key, binding] = now + binding.window_flicks
            elif binding.on != "release":
                triggered_bindings.append(binding)
        return [self._activate_ability(binding) for binding in triggered_bindings]

    def release(self, key: Hashable) -> list[Outcome]:
        if not self._release_key(key) or not self.actor.alive:
            return []
        bindings = tuple(self._bindings.get(key, ()))
        for binding in bindings:
            if binding.end_on_release:
                self.actor.end(binding.ability)
        return [self._activate_ability(binding) for binding in bindings if binding.on == "release"]

    def _release_key(self, key: Hashable) -> bool:
        if self._press_times.pop(key, None) is None:
            return False
        for binding in self._bindings.get(key, ()):
            self._hold_deadlines.pop((key, binding), None)
        if self.actor.alive:
            self._queue_button_edges(key)
        return True

    def _activate_ability(self, binding: Binding) -> Outcome:
        aim: Any = self.actor.aim if self.actor.alive else None
        target, point = (aim, None) if isinstance(aim, Actor) else (None, aim)
        outcome: Outcome = self.actor.activate(binding.ability, target, point)
        return outcome

    def _get_buttons(self, key: Hashable) -> list[str]:
        buttons = self.actor.world.catalog.ability_buttons
        # A reload may have removed a bound ability. Activating it raises UnknownName.
        ability_names = (binding.ability for binding in self._bindings.get(key, ()))
        inputs = map(buttons.get, ability_names)
        return [button for button in dict.fromkeys(inputs) if button]

    def _queue_button_edges(self, key: Hashable) -> None:
        """Queue one edge per frame, so that a tap shorter than a frame is not lost."""
        for button in self._get_buttons(key):
            down = any(button in self._get_buttons(item) for item in self._press_times)
            edges = self._button_edges.get(button)
            if edges is None:
                self._button_edges[button] = deque([down])
                self._set_button(button, down)
            elif edges[-1] != down and len(edges) < MAX_QUEUED_EDGES:
                edges.append(down)
            elif edges[-1] != down:
                edges.pop()

    def _set_button(self, button: str, down: bool) -> None:
        (self.actor.press if down else self.actor.release)(button)

    def _apply_next_edges(self, _: object) -> None:
        for button, edges in list(self._button_edges.items()):
            edges.popleft()
            if edges and self.actor.alive:
                self._set_button(button, edges[0])
            else:
                del self._button_edges[button]

    def _activate_completed_holds(self, _: object) -> None:
        for (key, binding), deadline in list(self._hold_deadlines.items()):
            # Code triggered by an earlier hold may have released this key.
            if deadline <= self.actor._engine.clock.now and (key, binding) in self._hold_deadlines:
                del self._hold_deadlines[key, binding]
                self._activate_ability(binding)
