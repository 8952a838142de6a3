"""The attribute steps with which stat weights are measured."""

from collections.abc import Iterable, Mapping

from prowess.arguments import check_number
from prowess.sim.work_units import Matchup

DEFAULT_STEP_FRACTION = 0.1  # of the current value at the start, with all gear


def compute_attribute_bonuses(
    matchup: Matchup, who: str, attributes: Iterable[str] | Mapping[str, float | None] | None
) -> dict[str, dict[str, float]]:
    """Return, for each attribute to weigh, the bonuses to add to the base values of `who`."""
    catalog = matchup.catalog
    attribute_sets = catalog.project.attribute_sets.values()
    models = {
        name: model for attribute_set in attribute_sets for name, model in attribute_set.items()
    }
    fights = matchup.create_fights([0], tallies=False)
    group_indices = matchup.get_group_indices(who)
    fighters = [
        fights.fighters(index)
        for index, seat in enumerate(fights.seats)
        if seat.group in group_indices
    ]
    bases = {name: [fighter.base(name)[0] for fighter in fighters] for name in catalog.attributes}

    def get_maximums(name: str) -> list[float] | None:
        bound = models[name].max
        if isinstance(bound, str):
            return [fighter[bound][0] for fighter in fighters]
        return None if bound is None else [bound] * len(fighters)

    # A bonus to an attribute that starts at its maximum would be clamped away.
    at_maximum = {name for name in bases if bases[name] == get_maximums(name)}
    if attributes is None:
        attributes = [
            name for name in bases if name not in at_maximum and models[name].derived is None
        ]
    attributes = [attributes] if isinstance(attributes, str) else attributes
    steps = dict(attributes) if isinstance(attributes, Mapping) else dict.fromkeys(attributes)
    if not steps:
        raise ValueError("There is no attribute to weigh.")
    bonuses = {}
    for name, requested_step in steps.items():
        catalog.attributes.id(name)
        if models[name].derived is not None:
            raise ValueError(f"{name} is derived. Weigh the attributes that it depends on.")
        geared_value = max(abs(fighter[name][0]) for fighter in fighters)
        default_step = float(f"{DEFAULT_STEP_FRACTION * geared_value:.2g}") or 1.0
        step = (
            default_step
            if requested_step is None
            else check_number(requested_step, f"The step of {name}")
        )
        if step == 0:
            raise ValueError(f"The step of {name} cannot be 0.")
        if name in at_maximum and step > 0:
            raise ValueError(
                f"{name} starts at its maximum, so a step of {step:g} has no effect. "
                "Weigh the maximum, or use a step below 0."
            )
        # An attribute that starts at its maximum rises with that maximum.
        bonuses[name] = {name: step} | {
            other: step for other in at_maximum if models[other].max == name
        }
    return bonuses
