# Execute
# A hit that leaves its target below a quarter of its health kills it, regardless of armour.
include: ../basics.yaml

effects:
  Finish:
    conditional: {effect: Slay, when: target.Health < target.MaxHealth / 4}
  Slay: {modifiers: {attribute: Health, override: 0}}
abilities:
  Execute:
    values: {Damage: 20}
    delivery: {range: 2, effects: [Damage, Finish]}

scenarios:
  - name: an execute kills only below the threshold
    spawn:
      hero: Hero
      hale: {actor: Foe, attributes: {Health: 45}}
      weak: {actor: Foe, attributes: {Health: 34, Armor: 100}}
    timeline:
      - at: 0
        do:
          - {actor: hero, grant: Execute}
          - {actor: hero, activate: Execute, target: hale}
          - {actor: hero, activate: Execute, target: weak}
        expect: {hale: {attributes: {Health: 25}}, weak: {attributes: {Health: 0}, has: State.Dead}}
