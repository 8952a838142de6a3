# Three-hit passive
# Every third hit by one attacker on one target deals extra damage. The marks expire.
include: ../basics.yaml

effects:
  SilverBolts:
    duration: infinite
    reactions: {dealt: Effect.Damage, do: {effect: SilverMark, to: target}}
  SilverMark:
    duration: 3
    stacking:
      by: source
      limit: 2
      overflow: {effects: {effect: Damage, values: {Damage: 30}}, clear: true}

scenarios:
  - name: the third hit deals extra damage and clears the marks
    spawn: {hero: Hero, foe: Foe}
    timeline:
      - {at: 0, do: {actor: hero, apply: SilverBolts}}
      - {at: 0.25, do: {actor: hero, activate: Attack, target: foe}}
      - at: 0.5
        do: {actor: hero, activate: Attack, target: foe}
        expect: {foe: {attributes: {Health: 80}, stacks: {SilverMark: 2}}}
      - at: 0.75
        do: {actor: hero, activate: Attack, target: foe}
        expect: {foe: {attributes: {Health: 40}, stacks: {SilverMark: 0}}}
  - name: two attackers keep their own marks, which fade
    spawn: {hero: Hero, ally: Hero, foe: Foe}
    timeline:
      - {at: 0, do: [{actor: hero, apply: SilverBolts}, {actor: ally, apply: SilverBolts}]}
      - at: 0.25
        do:
          - {actor: hero, activate: Attack, target: foe}
          - {actor: hero, activate: Attack, target: foe}
          - {actor: ally, activate: Attack, target: foe}
        expect: {foe: {attributes: {Health: 70}, stacks: {SilverMark: 3}}}
      - at: 3.25
        do: {actor: hero, activate: Attack, target: foe}
        expect: {foe: {attributes: {Health: 60}, stacks: {SilverMark: 1}}}
