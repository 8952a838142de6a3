# Strongest ignite only
# A stronger or equal ignite replaces the current one, and a weaker one is refused.
include: ../basics.yaml

effects:
  Ignite:
    duration: 4
    period: 1
    tags: Effect.Damage
    calculation: Damage
    stacking: {limit: 1, strength: caller.Damage}

scenarios:
  - name: only a stronger ignite replaces the damage and refreshes the duration
    dt: 1
    spawn: {foe: Foe}
    timeline:
      - {at: 0, do: {actor: foe, apply: Ignite, values: {Damage: 5}}}
      - at: 1
        do: {actor: foe, apply: Ignite, values: {Damage: 2}}
        expect: {foe: {refused: [{Ignite: weaker}], remaining: {Ignite: 3}}}
      - at: 2
        do: {actor: foe, apply: Ignite, values: {Damage: 10}}
        expect: {foe: {attributes: {Health: 90}, stacks: {Ignite: 1}, remaining: {Ignite: 4}}}
      - {at: 7, expect: {foe: {attributes: {Health: 50}, stacks: {Ignite: 0}}}}
