# Dash with i-frames
# Root motion moves the actor, which is immune to damage for the first half. Two charges.
include: ../basics.yaml

montages:
  Dash: {clips: [{length: 1, root_motion: [[0, 0, 0, 0, 0], [1, 0, 0, 4, 0]]}]}
effects:
  IFrames: {duration: 0.5, immune_to: Effect.Damage}
abilities:
  Dash: {cooldown: {duration: 5, charges: 2}, montages: Dash, self_effects: IFrames}

scenarios:
  - name: a dash covers four metres and ignores damage at first
    apply_root_motion: true
    spawn: {hero: Hero}
    timeline:
      - {at: 0, do: [{actor: hero, grant: Dash}, {actor: hero, activate: Dash}]}
      - at: 0.25
        do: {actor: hero, apply: Damage, values: {Damage: 30}}
        expect: {hero: {refused: [{Damage: immune}], attributes: {Health: 100}, position: [0, 1]}}
      - at: 0.5
        do: {actor: hero, apply: Damage, values: {Damage: 30}}
        expect: {hero: {attributes: {Health: 70}}}
      - at: 1.5
        do: [{actor: hero, activate: Dash}, {actor: hero, activate: Dash}]
        expect: {hero: {position: [0, 4], activations: [{Dash: activated}, {Dash: cooldown}]}}
