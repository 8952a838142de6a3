# Resurrection
# `State.Dead` locks health, so only an effect with `revives` raises it. The dead are
# untargetable, except for an ability whose `require_target` names that state.
include: ../basics.yaml

effects:
  Revive:
    revives: true
    modifiers: {attribute: Health, override: target.MaxHealth / 2}
abilities:
  Resurrect:
    cost: {Mana: 50}
    require_target: State.Dead
    delivery: {range: 10, affects: allies, hit_required_tags: State.Dead, effects: Revive}
    waits: {delay: 1, do: [deliver, end]}

scenarios:
  - name: a heal does not revive, and a resurrection does
    spawn: {healer: Hero, ally: Hero}
    timeline:
      - {at: 0, do: {actor: healer, grant: Resurrect}}
      - at: 0.25
        do:
          - {actor: ally, apply: Damage, values: {Damage: 100}}
          - {actor: ally, apply: Heal, values: {Amount: 30}}
        expect: {ally: {attributes: {Health: 0}, has: State.Dead}}
      - {at: 1, do: {actor: healer, activate: Resurrect, target: ally}}
      - at: 2.25
        expect:
          ally: {attributes: {Health: 50}, lacks: State.Dead}
          healer: {attributes: {Mana: 50}}
  - name: a resurrection refuses a living target
    spawn: {healer: Hero, ally: Hero}
    timeline:
      - at: 0
        do: [{actor: healer, grant: Resurrect}, {actor: healer, activate: Resurrect, target: ally}]
        expect: {healer: {activations: [{Resurrect: target}], attributes: {Mana: 100}}}
