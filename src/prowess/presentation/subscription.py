"""Base classes and checks shared by the presenters."""

from collections.abc import Callable

from prowess.arguments import check_number
from prowess.world import Actor, World


class Subscription:
    """A registered callback, active until `cancel()`."""

    def __init__(self, on_cancel: Callable[[], object]) -> None:
        self.active = True
        self._on_cancel = on_cancel

    def cancel(self) -> None:
        if self.active:
            self.active = False
            self._on_cancel()


class Presenter:
    """Updates at the end of each step, or with `auto=False` only when `update()` is called."""

    def __init__(self, world: World, *, auto: bool = True) -> None:
        if not isinstance(world, World):
            raise TypeError(f"{type(self).__name__} requires a World, not {world!r:.60}.")
        self.world = world
        self._system = world.add_result_system(lambda _: self.update()) if auto else None
        self._shown_time = (world.frame, 0.0)

    def update(self) -> None:
        raise NotImplementedError

    def _resolve_alpha(self, alpha: float) -> float:
        """Return `alpha`, or 1 once it has wrapped around in a tick that did not step the world."""
        frame, alpha = self.world.frame, check_number(alpha, "alpha", 0, 1)
        if frame == self._shown_time[0] and alpha < self._shown_time[1]:
            alpha = 1.0
        self._shown_time = (frame, alpha)
        return alpha

    def _check_actor(self, actor: object) -> None:
        if not (isinstance(actor, Actor) and actor.world is self.world):
            raise TypeError(f"actor must be one Actor of this world, not {actor!r:.60}.")

    def close(self) -> None:
        """Stop updating after each step."""
        if self._system:
            self.world.remove_system(self._system)
            self._system = None


def check_callback(callback: object) -> None:
    if not callable(callback):
        raise TypeError(f"A handler must be callable, not {callback!r:.60}.")


def is_in_subtree(tag: str, root: str) -> bool:
    return tag == root or tag.startswith(f"{root}.")


def get_tag_subtree(world: World, tag: str) -> list[str]:
    """Return `tag` and its descendants. An unknown tag raises `UnknownName`."""
    tags = world.catalog.tags
    subtree = [name for name in tags if is_in_subtree(name, tag)]
    if not subtree:
        tags.id(tag)
    return subtree
