"""The knight, the golem and the drake, with their animations."""

from math import pi, sin

from modelling.glb import Model

STEEL, DARK_STEEL, CLOTH, GOLD = (214, 222, 236), (84, 92, 116), (40, 116, 226), (250, 196, 80)
STONE, DARK_STONE, SCALES, WING = (190, 160, 136), (122, 92, 84), (140, 84, 214), (232, 120, 236)
FROST, EMBER, VENOM = (150, 240, 255, 255), (255, 150, 50, 255), (190, 255, 110, 255)
SIDES = {"left": 1, "right": -1}


def create_biped(hip_height, shoulder_width, shoulder_height):
    joints = {"root": (None, (0, 0, 0)), "hips": ("root", (0, hip_height, 0))}
    joints["chest"] = ("hips", (0, hip_height + 0.1, 0))
    for side, sign in SIDES.items():
        joints[f"{side}_arm"] = ("chest", (sign * shoulder_width, shoulder_height, 0))
        joints[f"{side}_leg"] = ("hips", (sign * shoulder_width * 0.45, hip_height, 0))
    return Model(joints)


def add_locomotion(model, rest_pose, cycle_seconds, lean):
    def create_stride(sign):
        return {
            "left_leg": (-42 * sign, 0, 0),
            "right_leg": (42 * sign, 0, 0),
            "left_arm": (30 * sign - 10, 0, 14),
            "right_arm": (-30 * sign - 10, 0, -14),
            "chest": (lean, -10 * sign, 0),
        }

    breath = {"hips_offset": (0, -0.04, 0), "chest": (4, 0, 0)}
    model.add_animation("Idle", rest_pose, {0: {}, 1: breath, 2: {}})
    strides = {0: create_stride(1), cycle_seconds / 2: create_stride(-1)}
    model.add_animation("Run", rest_pose, strides | {cycle_seconds: strides[0]})


def create_swing(arm_yaw, chest_yaw):
    return {
        "right_arm": (-84, arm_yaw, 0),
        "sword": (0, 0, 0),
        "chest": (10, chest_yaw, 0),
        "left_leg": (-30, 0, 6),
        "right_leg": (26, 0, -6),
        "hips_offset": (0, -0.08, 0),
    }


def build_knight():
    model = create_biped(0.75, 0.4, 1.36)
    model.joints |= {"sword": ("right_arm", (-0.4, 0.8, 0)), "cape": ("chest", (0, 1.42, -0.2))}
    add = model.add_prism
    add("hips", (0, 0.74, 0), (0.56, 0.3, 0.4), CLOTH, top=0.8)
    add("chest", (0, 1.17, 0), (0.64, 0.58, 0.42), STEEL, sides=6, bottom=0.7)
    add("chest", (0, 0.9, 0), (0.5, 0.08, 0.36), GOLD)
    add("chest", (0, 1.66, 0), (0.4, 0.4, 0.42), STEEL, sides=8, top=0.82)
    add("chest", (0, 1.68, 0.17), (0.26, 0.06, 0.1), FROST)
    add("chest", (0, 1.93, -0.06), (0.09, 0.24, 0.46), (236, 64, 72), bottom=0.6)
    add("cape", (0, 0.97, -0.25), (0.7, 0.9, 0.05), CLOTH, top=0.7)
    for side, sign in SIDES.items():
        add(f"{side}_arm", (sign * 0.43, 1.39, 0), (0.32, 0.2, 0.34), GOLD, sides=6, top=0.6)
        add(f"{side}_arm", (sign * 0.4, 1.04, 0), (0.17, 0.56, 0.18), DARK_STEEL)
        add(f"{side}_leg", (sign * 0.17, 0.42, 0), (0.22, 0.6, 0.24), DARK_STEEL, bottom=0.8)
        add(f"{side}_leg", (sign * 0.17, 0.09, 0.05), (0.23, 0.18, 0.36), STEEL, top=0.8)
    add("left_arm", (0.54, 0.98, 0.04), (0.6, 0.1, 0.6), CLOTH, sides=6, turn=(0, 0, 90))
    add("left_arm", (0.6, 0.98, 0.04), (0.22, 0.08, 0.22), GOLD, sides=6, turn=(0, 0, 90))
    add("sword", (-0.4, 0.7, 0), (0.38, 0.07, 0.14), GOLD)
    add("sword", (-0.4, 0.05, 0), (0.17, 1.25, 0.09), FROST, bottom=0.3)

    rest = {"sword": (-80, 0, 0), "left_arm": (-8, 0, 12), "right_arm": (-12, 0, -12)}
    rest["cape"] = (22, 0, 0)
    add_locomotion(model, rest, 8 / 15, lean=16)
    right, left = create_swing(-85, -40), create_swing(55, 45)
    model.add_animation("Forehand", rest, {0: {}, 0.1: right, 0.2: left, 0.4: left})
    model.add_root_motion("Forehand", lambda t: (0, 0, 0.6 * sin(t * pi / 2)))
    model.add_animation("Backhand", rest, {0: left, 0.1: left, 0.2: right, 0.5: right})
    model.add_root_motion("Backhand", lambda t: (0, 0, 0.8 * sin(t * pi / 2)))

    raised = {"right_arm": (-195, 0, 0), "sword": (0, 0, 0), "chest": (-16, 0, 0)}
    model.add_animation("Cast", rest, {0: {}, 0.1: raised, 0.2: create_swing(0, 20), 0.4: {}})
    tucked = dict.fromkeys(["left_leg", "right_leg", "left_arm", "right_arm"], (-80, 0, 0))
    tucked |= {"chest": (60, 0, 0), "hips_offset": (0, -0.1, 0)}
    model.add_animation("Roll", rest, {0: {}, 0.1: tucked, 0.4: tucked, 0.5: {}})
    times, channels = model.animations["Roll"]
    channels["hips"] = [(360 * min(time / 0.45, 1), 0, 0) for time in times]
    model.add_root_motion("Roll", lambda t: (0, 0, 5 * sin(t * pi / 2)))

    airborne = raised | {"left_leg": (-60, 0, 0), "right_leg": (30, 0, 0), "cape": (70, 0, 0)}
    landed = create_swing(10, 0) | {"chest": (42, 0, 0), "hips_offset": (0, -0.25, 0)}
    landed |= {"left_leg": (-55, 0, 8), "right_leg": (55, 0, -8)}
    keys = {0: {}, 0.2: airborne, 0.6: airborne, 0.7: landed, 1: landed}
    model.add_animation("Leap", rest, keys)
    model.add_root_motion("Leap", lambda t: compute_jump_offset(min(t / 0.7, 1)))

    fallen = {"hips": (-90, 0, 0), "hips_offset": (0, -0.5, -0.4), "sword": (0, 0, 0)}
    fallen |= {"left_arm": (0, 0, 70), "right_arm": (0, 0, -70), "cape": (0, 0, 0)}
    model.add_animation("Fall", rest, {0: {}, 0.6: fallen, 1: fallen})
    return model


def compute_jump_offset(progress):
    return 0, 2.4 * 4 * progress * (1 - progress), 5 * progress


def build_golem():
    model = create_biped(0.7, 0.82, 1.75)
    add = model.add_prism
    add("hips", (0, 0.75, 0), (0.85, 0.36, 0.6), DARK_STONE, sides=6)
    add("chest", (0, 1.42, 0), (1.3, 1.0, 0.95), STONE, sides=6, bottom=0.55)
    add("chest", (0, 1.45, 0.36), (0.32, 0.16, 0.32), EMBER, sides=6, turn=(90, 0, 0))
    add("chest", (0, 2.05, 0.22), (0.5, 0.42, 0.48), DARK_STONE, top=0.75)
    for side, sign in SIDES.items():
        arm, x = f"{side}_arm", sign * 0.86
        add("chest", (sign * 0.11, 2.08, 0.42), (0.12, 0.08, 0.08), EMBER)
        add(
            "chest",
            (sign * 0.3, 2.1, -0.3),
            (0.22, 0.6, 0.22),
            EMBER,
            top=0,
            turn=(-25, 0, -x * 20),
        )
        add(arm, (x, 1.78, 0), (0.6, 0.46, 0.62), DARK_STONE, sides=5, top=0.6)
        add(arm, (x, 1.25, 0), (0.3, 0.7, 0.32), STONE)
        add(arm, (x, 0.92, 0), (0.36, 0.08, 0.38), EMBER, sides=6)
        add(arm, (x, 0.62, 0), (0.56, 0.54, 0.58), DARK_STONE, sides=6, top=0.75)
        add(f"{side}_leg", (sign * 0.36, 0.33, 0), (0.44, 0.66, 0.52), STONE, top=0.7)

    rest = {"left_arm": (-10, 0, 8), "right_arm": (-10, 0, -8), "chest": (8, 0, 0)}
    add_locomotion(model, rest, 1, lean=14)
    raised = {"left_arm": (-185, 0, -8), "right_arm": (-185, 0, 8), "chest": (-18, 0, 0)}
    struck = {"left_arm": (-95, 0, -18), "right_arm": (-95, 0, 18), "chest": (58, 0, 0)}
    model.add_animation("Smash", rest, {0: {}, 0.6: raised, 0.8: raised, 0.9: struck, 1.6: struck})
    model.add_root_motion("Smash", lambda t: (0, 0, 0.6 * min(max(t - 0.47, 0) * 10, 1)))
    return model


def build_drake():
    joints = {"root": (None, (0, 0, 0)), "body": ("root", (0, 0.4, 0))}
    joints["head"] = ("body", (0, 0.5, 0.4))
    joints |= {f"{side}_wing": ("body", (sign * 0.18, 0.5, 0)) for side, sign in SIDES.items()}
    model, forward = Model(joints), (90, 0, 0)
    add = model.add_prism
    add("body", (0, 0.4, 0), (0.5, 0.9, 0.46), SCALES, sides=6, bottom=0.55, turn=forward)
    add("body", (0, 0.4, -0.9), (0.26, 0.95, 0.24), SCALES, bottom=0.1, turn=forward)
    add("body", (0, 0.4, -1.45), (0.28, 0.36, 0.06), VENOM, bottom=0, turn=forward)
    add("head", (0, 0.56, 0.68), (0.38, 0.56, 0.32), SCALES, top=0.45, turn=forward)
    for side, sign in SIDES.items():
        add("head", (sign * 0.13, 0.68, 0.68), (0.09, 0.08, 0.14), VENOM)
        add("head", (sign * 0.13, 0.84, 0.4), (0.09, 0.36, 0.09), GOLD, top=0, turn=(-35, 0, 0))
        wing, outward = f"{side}_wing", (0, 0, -90 * sign)
        add(wing, (sign * 0.5, 0.5, -0.05), (0.05, 0.66, 0.9), WING, bottom=0.5, turn=outward)
        add(wing, (sign * 1.2, 0.5, -0.05), (0.05, 0.74, 0.9), WING, top=0, turn=outward)

    def create_flap(angle, **pose):
        wings = {"left_wing": (0, 0, angle), "right_wing": (0, 0, -angle)}
        return wings | {"body_offset": (0, -angle / 400, 0)} | pose

    for name in ("Idle", "Run"):
        model.add_animation(
            name, {}, {0: create_flap(38), 0.3: create_flap(-30), 0.6: create_flap(38)}
        )
    reared, spat = create_flap(60, body=(-35, 0, 0)), create_flap(-35, body=(28, 0, 0))
    model.add_animation(
        "Spit", {}, {0: create_flap(0), 0.4: reared, 0.5: spat, 0.8: create_flap(30)}
    )
    return model
