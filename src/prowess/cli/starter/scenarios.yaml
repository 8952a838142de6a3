# yaml-language-server: $schema=.schema.json
# `prowess test` runs these, and reports failures.

scenarios:
  - name: a firebolt hurts, then burns for two seconds
    spawn:
      hero: Hero
      goblin: {actor: Goblin, position: [0, 5]}
    timeline:
      - at: 0
        do: [{actor: hero, activate: Firebolt, target: goblin}]
        expect:
          hero: {attributes: {Mana: 30}}
          goblin: {attributes: {Health: 84}, has: [State.Burning]}
      - at: 2
        expect:
          goblin: {attributes: {Health: 80}, lacks: [State.Burning]}

  - name: a goblin must come close to stab
    spawn:
      hero: Hero
      goblin: {actor: Goblin, position: [0, 5]}
    timeline:
      - at: 0
        do: [{actor: goblin, activate: Stab, target: hero}]
        expect:
          goblin: {activations: [{Stab: target}]}
      - at: 1
        do:
          - {actor: goblin, move_to: [0, 1]}
          - {actor: goblin, activate: Stab, target: hero}
        expect:
          goblin: {activations: [{Stab: activated}], cooldown: {Stab: 2}}
          hero: {attributes: {Health: 90}}
