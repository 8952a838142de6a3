# Combo points
# `values` are computed before the cost, so the finisher can spend the points that it scales with.
include: ../basics.yaml

attribute_sets:
  Rogue: {Combo: {min: 0, max: 5}}
effects:
  ComboPoint: {modifiers: {attribute: Combo, add: 1}}
abilities:
  Stab:
    values: {Damage: 5}
    self_effects: ComboPoint
    delivery: {range: 2, effects: Damage}
  Eviscerate:
    values: {Damage: 20 * source.Combo}
    cost: {Combo: "max(source.Combo, 1)"}
    delivery: {range: 2, effects: Damage}
actors:
  Rogue: {team: 1, abilities: [Stab, Eviscerate]}

scenarios:
  - name: a finisher needs a point, and spends them all
    spawn: {hero: Rogue, foe: Foe}
    timeline:
      - at: 0
        do: {actor: hero, activate: Eviscerate, target: foe}
        expect: {hero: {activations: [{Eviscerate: cost}]}}
      - {at: 0.25, do: {actor: hero, activate: Stab, target: foe}}
      - at: 0.5
        do: {actor: hero, activate: Stab, target: foe}
        expect: {hero: {attributes: {Combo: 2}}}
      - at: 0.75
        do: {actor: hero, activate: Eviscerate, target: foe}
        expect: {hero: {attributes: {Combo: 0}}, foe: {attributes: {Health: 50}}}
