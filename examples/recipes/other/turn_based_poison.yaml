# Poison in a turn-based game
# With `clock="per_actor"` a second is a turn: `actor.advance(1)` moves that actor's time alone.
include: ../basics.yaml

effects:
  Poison: {duration: 3, period: 1, modifiers: {attribute: Health, add: -4}}

scenarios:
  - name: poison ticks on its victim's own turns only, three times
    clock: per_actor
    spawn: {hero: Hero, foe: Foe}
    timeline:
      - {at: 0, do: [{actor: foe, apply: Poison}, {actor: hero, apply: Poison}]}
      - {at: 5, expect: {foe: {attributes: {Health: 100}, remaining: {Poison: 3}}}}
      - at: 5.25
        do: {actor: foe, advance: 1}
        expect: {foe: {attributes: {Health: 96}}, hero: {attributes: {Health: 100}}}
      - at: 5.5
        do: [{actor: foe, advance: 1}, {actor: foe, advance: 1}, {actor: foe, advance: 1}]
        expect:
          foe: {attributes: {Health: 88}, stacks: {Poison: 0}}
          hero: {remaining: {Poison: 3}}
