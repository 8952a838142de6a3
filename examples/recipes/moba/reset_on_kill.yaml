# Reset on kill
# `gained` is true only for the hit that caused the state, so one killer is rewarded, once.
include: ../basics.yaml

effects:
  Bloodlust:
    duration: infinite
    reactions:
      dealt: Effect.Damage
      when: gained("State.Dead")
      do: {cooldown: Pounce, reset: true}
abilities:
  Pounce: {cooldown: 10, values: {Damage: 30}, delivery: {range: 6, effects: Damage}}
actors:
  Assassin: {team: 1, abilities: [Attack, Pounce], effects: Bloodlust}

scenarios:
  - name: only the killing blow resets the cooldown
    spawn: {first: Assassin, killer: Assassin, foe: {actor: Foe, attributes: {Health: 50}}}
    timeline:
      - at: 0
        do:
          - {actor: first, activate: Pounce, target: foe}
          - {actor: killer, activate: Pounce, target: foe}
        expect: {first: {cooldown: {Pounce: 10}}, killer: {cooldown: {Pounce: 0}}}
      - at: 1
        do: {actor: foe, apply: Damage, source: first, values: {Damage: 5}}
        expect: {first: {cooldown: {Pounce: 9}}}
