"""Topological sorting with cycle reporting, and graph reachability."""

from collections.abc import Iterable, Mapping

_MAX_REPORTED_CYCLE_LENGTH = 12


def sort_topologically(
    dependencies: Mapping[str, Iterable[str]],
) -> tuple[list[str], dict[str, str]]:
    """Return the names with each after its `dependencies`, otherwise in input order.

    Also return each name that closes a cycle, with a description of the cycle. The order is valid
    once those names' dependencies are dropped. graphlib is not used: it stops at the first cycle.
    """
    order: dict[str, None] = {}
    cycles: dict[str, str] = {}
    for root in dependencies:
        stack = [] if root in order else [(root, iter(dependencies[root]))]
        depths = {root: 0}
        while stack:
            name, pending = stack[-1]
            dependency = next(pending, None)
            if dependency is None:
                order[name] = None
                stack.pop()
            elif dependency in order:
                continue
            elif dependency in depths:
                reported_frames = stack[
                    depths[dependency] : depths[dependency] + _MAX_REPORTED_CYCLE_LENGTH
                ]
                steps = [step for step, _ in reported_frames] + (
                    [] if reported_frames[-1][0] == name else ["..."]
                )
                cycles[name] = " -> ".join([*steps, dependency])
            else:
                depths[dependency] = len(stack)
                stack.append((dependency, iter(dependencies[dependency])))
    return list(order), cycles


def find_reachable[T](starts: Iterable[T], edges: Mapping[T, Iterable[T]]) -> set[T]:
    """Return `starts` and every node reachable from them along `edges`."""
    visited = set(starts)
    pending = list(visited)
    while pending:
        unvisited = set(edges.get(pending.pop(), ())) - visited
        visited |= unvisited
        pending += unvisited
    return visited
