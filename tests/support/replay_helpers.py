"""The project and systems that the replay tests share."""


def create_burn_project(burn_amount=-2):
    return {
        "attribute_sets": {"Stats": {"Health": 100, "Speed": 3}},
        "effects": {
            "Burn": {
                "duration": 9,
                "period": 1,
                "modifiers": [{"attribute": "Health", "add": burn_amount}],
            }
        },
        "actors": {"Mob": {}},
    }


def add_mutating_systems(world):
    def write_arrays(world):
        arrays = world.arrays
        arrays.position[1::2, 0] += 0.125
        arrays.yaw[2::3] -= 0.5
        world.actors[::4].activate("Act2", point=(0, 1))

    def make_direct_requests(world):
        if world.frame % 3 == 0 and len(world):
            world.actors[0].now.apply("E1", level=2)
            world.actors[-1].send("Event.One", magnitude=2)
        if world.frame % 7 == 0:
            world.spawn(
                "K1", (1, 1), attributes={"Mana": 7}, tags=["C"], abilities=["Act0"], team=4
            )

    def change_settings(world):
        world.root_motion = world.frame % 5 < 3
        world.record_changes = world.frame % 4 < 2
        world.actors[::5].reseed(world.frame, 3)
        world.actors[1::6].now.set_base("Power", world.frame % 9)

    world.add_request_system(write_arrays)
    world.add_stage_system("effects", make_direct_requests)
    world.add_stage_system("results", write_arrays)
    world.add_result_system(change_settings)
