"""Why a delivery hit nobody, judged from the world at the end of its frame."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from prowess import Actor, Actors, Catalog
from prowess.assets import TagQuery
from prowess.studio.catalog.descriptions import describe_tag_query, format_number, join_words

LabelFunction = Callable[[Actor], str]


def find_delivery(catalog: Catalog, delivery_name: str) -> tuple[str, Any]:
    """Return the asset that has the delivery `delivery_name`, and the delivery's model or None."""
    kind, *keys = delivery_name.partition("#")[0].split(".")
    assets = getattr(catalog.project, kind, {})
    # An asset's name may contain dots.
    length = next((n for n in range(len(keys), 0, -1) if ".".join(keys[:n]) in assets), 0)
    value = assets.get(name := ".".join(keys[:length]))
    for key in keys[length:]:
        value = value[int(key)] if isinstance(value, list) else getattr(value, key, None)
    return name or delivery_name, value if hasattr(value, "shape") else None


def _match_query(actors: Actors, query: str | TagQuery) -> Any:
    if isinstance(query, str):
        return np.asarray(actors.has(query))
    matches = np.full(len(actors), query.any is None)
    for term in query.any or ():
        matches |= _match_query(actors, term)
    for term in query.all:
        matches &= _match_query(actors, term)
    for term in query.none:
        matches &= ~_match_query(actors, term)
    return matches


def _get_targetable_states(catalog: Catalog, delivery_name: str) -> list[str]:
    row = catalog.tables["deliveries"][catalog.delivery_names.index(delivery_name)]
    indices = catalog.tables["ids"][slice(*row["targetable_states"].item())]
    return [catalog.states[index] for index in indices]


def _filter_candidates(
    actors: Actors, source: Actor, delivery: Any, targetable_states: list[str]
) -> tuple[Actors, str]:
    """Return the actors that pass the delivery's filters, or the filter that removed the last."""
    affects = delivery.affects or ("all" if delivery.shape == "target" else "enemies")
    is_ally = (actors.team == source.team) & (source.team != 0)
    filters = [(np.asarray(actors.enabled), "is disabled")]
    if affects != "all":
        relation = "an ally" if affects == "enemies" else "an enemy"
        filters.append(
            (is_ally == (affects == "allies"), f"is {relation}, and it affects {affects}")
        )
    for name, state in actors.world.catalog.project.states.items():
        if state.untargetable and name not in targetable_states:
            filters.append((~_match_query(actors, name), f"is untargetable through {name}"))
    if (query := delivery.hit_required_tags) is not None:
        filters.append((_match_query(actors, query), f"lacks {describe_tag_query(query)}"))
    filters += [(~_match_query(actors, tag), f"has {tag}") for tag in delivery.hit_ignored_tags]
    remaining, reasons = np.ones(len(actors), bool), []
    for passes, reason in filters:
        reasons += [reason] * bool((remaining & ~passes).any())
        remaining &= passes
    return actors[remaining], join_words(reasons, "or")


def explain_miss(row: Any, delivery: Any, get_label: LabelFunction) -> str:
    """Return the reason for the `missed` trace `row`, whose `amount` is the delivery's reach."""
    origin, target, reach = row.actor, row.target, row.amount
    if delivery is None or not origin.alive:
        return "nobody was in reach"
    world, has_target = origin.world, target is not None and target.alive
    actors = world.actors
    if delivery.shape == "target":
        if not has_target:
            return "it has no target" if target is None else "its target is gone"
        actors = actors[actors.ids == target.id]
    else:
        actors = actors[(actors.ids != origin.id) & (actors.zone == origin.zone)]
    if not len(actors):
        return "there is nobody else in its zone"
    source = row.source if row.source and row.source.alive else origin
    targetable_states = _get_targetable_states(world.catalog, row.delivery)
    candidates, reason = _filter_candidates(actors, source, delivery, targetable_states)
    if not len(candidates):
        return f"{get_label(actors[0]) if len(actors) == 1 else 'every other actor'} {reason}"
    if delivery.center == "target" and not has_target:
        return f"nobody is within {format_number(reach)} of its point, or it has no point"
    centre = target if delivery.center == "target" else origin
    offsets = (candidates.position - centre.position)[:, ::2]
    distances = np.hypot(*offsets.T) - candidates.radius
    nearest, distance = candidates[int(distances.argmin())], float(distances.min())
    label = get_label(nearest)
    if distance > reach:
        return f"{label} is {format_number(distance)} away, and it reaches {format_number(reach)}"
    if not delivery.ignore_obstacles and not world.can_see(centre, nearest, zone=origin.zone):
        return f"an obstacle hides {label}"
    if height := abs(nearest.position[1] - centre.position[1]):
        return f"{label} is {format_number(height)} above or below it"
    if delivery.shape == "arc":
        return f"{label} is in range, but outside the arc"
    if delivery.hops is not None and origin != source:
        return "the chain has already hit everyone in range"
    return f"{label} was out of reach or filtered out at that moment"


def has_projectile_hit(projectile: Any, hits: list[Any], dt: float) -> bool:
    """Return True if one of `hits` can be of `projectile`. A hit does not name its projectile."""
    for hit in hits:
        if hit.delivery != projectile.delivery:
            continue
        delivery = find_delivery(hit.target.world.catalog, hit.delivery)[1]
        if not hit.target.alive or delivery is None or delivery.blast is not None:
            return True
        distance = math.dist(projectile.position, hit.target.position[::2])
        if distance <= 1.5 * projectile.speed * dt + projectile.radius + hit.target.radius + 1e-6:
            return True
    return False


def explain_projectile_miss(projectile: Any, dt: float) -> str:
    """Return how the last seen state of a `projectile` that hit nobody came to an end."""
    step = projectile.speed * dt
    start = np.array(projectile.position)
    end = start + np.array(projectile.heading) * min(step, projectile.left)
    options = {"radius": projectile.radius, "blocks": "projectiles", "zone": projectile.zone}
    if projectile.source.world.raycast(tuple(start), tuple(end), **options) is not None:
        return "an obstacle stopped it"
    return "it flew its full range" if projectile.left <= step * 1.001 else "it was destroyed"
