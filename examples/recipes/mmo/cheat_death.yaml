# Cheat death
# Once a minute, a lethal hit leaves a fifth of maximum health. `gaining` fires before the state is
# gained, so nothing observes a death.
include: ../basics.yaml

effects:
  CheatDeath: {duration: infinite, reactions: {gaining: State.Dead, cooldown: 60, do: Survive}}
  Survive: {modifiers: {attribute: Health, override: target.MaxHealth / 5}}

scenarios:
  - name: a lethal hit is survived once in each cooldown
    dt: 1
    spawn: {early: Hero, late: Hero}
    timeline:
      - at: 0
        do:
          - {actor: early, apply: CheatDeath}
          - {actor: late, apply: CheatDeath}
          - {actor: early, apply: Damage, values: {Damage: 500}}
          - {actor: late, apply: Damage, values: {Damage: 500}}
        expect: {early: {attributes: {Health: 20}, lacks: State.Dead}}
      - at: 59
        do: {actor: early, apply: Damage, values: {Damage: 500}}
        expect: {early: {attributes: {Health: 0}, has: State.Dead}}
      - at: 60
        do: {actor: late, apply: Damage, values: {Damage: 500}}
        expect: {late: {attributes: {Health: 20}, lacks: State.Dead}}
