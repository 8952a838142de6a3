"""A minimal project whose effects increment the attribute `Count`."""

import prowess


def make_counter_effect(attribute="Count", **fields):
    return {"modifiers": [{"attribute": attribute, "add": 1}], **fields}


def create_world(max_actors=1000, **project):
    catalog = prowess.load({"attribute_sets": {"S": {"Count": 0}}, **project})
    world = prowess.World(catalog, max_actors=max_actors)
    return world, world.spawn(abilities=list(catalog.abilities))
