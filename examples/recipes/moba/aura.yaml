# Aura
# Periodically refreshes a short buff on nearby allies. Two auras do not stack.
include: ../basics.yaml

effects:
  Banner:
    duration: infinite
    period: 0.5
    execute_on_apply: true
    on_execute:
      deliver: {shape: area, radius: 5, affects: allies, include_self: true, effects: Rallied}
  Rallied: {duration: 1, stacking: {limit: 1}, modifiers: {attribute: Armor, add: 20}}

scenarios:
  - name: an aura follows its holder and reaches only allies in range
    spawn:
      hero: Hero
      near: {actor: Hero, position: [0, 4]}
      far: {actor: Hero, position: [0, 20]}
      foe: {actor: Foe, position: [1, 0]}
    timeline:
      - {at: 0, do: {actor: hero, apply: Banner}}
      - at: 2
        expect:
          hero: {attributes: {Armor: 20}}
          near: {attributes: {Armor: 20}}
          far: {attributes: {Armor: 0}}
          foe: {attributes: {Armor: 0}}
      - {at: 2.25, do: {actor: hero, move_to: [0, 18]}}
      - {at: 3, expect: {near: {attributes: {Armor: 0}}, far: {attributes: {Armor: 20}}}}
  - name: two auras give one buff
    spawn: {hero: Hero, ally: Hero}
    timeline:
      - {at: 0, do: [{actor: hero, apply: Banner}, {actor: ally, apply: Banner}]}
      - {at: 1, expect: {hero: {attributes: {Armor: 20}}}}
