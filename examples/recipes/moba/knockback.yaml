# Knockback
# Pushes enemies away from the blast over half a second. A negative distance would pull.
include: ../basics.yaml

effects:
  Knockback: {duration: 0.5, push: {distance: 4}, grant_tags: State.Stunned}
abilities:
  Shockwave: {delivery: {shape: area, radius: 3, effects: Knockback}}

scenarios:
  - name: a shockwave pushes each foe straight away, whichever way it faces
    apply_root_motion: true
    spawn:
      hero: Hero
      ahead: {actor: Foe, position: [0, 2]}
      beside: {actor: Foe, position: [-1, 0], yaw: 1}
    timeline:
      - {at: 0, do: [{actor: hero, grant: Shockwave}, {actor: hero, activate: Shockwave}]}
      - {at: 0.25, expect: {ahead: {position: [0, 4], has: State.Stunned}}}
      - at: 1
        expect: {ahead: {position: [0, 6]}, beside: {position: [-5, 0]}, hero: {position: [0, 0]}}
