# Temporary maximum health
# `Health` has `on_max_change: fill`, so a higher maximum adds health, and expiry only clamps it.
include: ../basics.yaml

effects:
  LastStand: {duration: 5, stacking: {limit: 1}, modifiers: {attribute: MaxHealth, add: 30}}

scenarios:
  - name: the bonus adds health, and its expiry removes only the excess
    dt: 1
    spawn: {full: Hero, hurt: {actor: Hero, attributes: {Health: 10}}}
    timeline:
      - at: 0
        do: [{actor: full, apply: LastStand}, {actor: hurt, apply: LastStand}]
        expect: {full: {attributes: {Health: 130, MaxHealth: 130}}, hurt: {attributes: {Health: 40}}}
      - {at: 1, do: {actor: hurt, apply: Damage, values: {Damage: 35}}}
      - at: 5
        expect: {full: {attributes: {Health: 100, MaxHealth: 100}}, hurt: {attributes: {Health: 5}}}
  - name: the bonus does not revive
    spawn: {hero: {actor: Hero, attributes: {Health: 0}}}
    timeline:
      - at: 0
        do: {actor: hero, apply: LastStand}
        expect: {hero: {attributes: {Health: 0, MaxHealth: 130}, has: State.Dead}}
