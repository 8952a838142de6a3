scenarios:
  - name: an attack triggers three relics in a chain
    clock: per_actor
    spawn: &duel {hero: {actor: Hero, attributes: {Energy: 3}}, foe: Slime}
    timeline:
      - {at: 0, do: {actor: hero, activate: Strike, target: foe}}
      - at: 0.25
        expect:
          hero: {attributes: {Energy: 2}, absorb: {Health: 1}}
          foe: {attributes: {Health: 32}, stacks: {Poison: 1}}

  - name: vulnerable raises attack damage by half and weak lowers it by a quarter
    clock: per_actor
    spawn: *duel
    timeline:
      - at: 0
        do: [{actor: hero, apply: Vulnerable}, {actor: hero, apply: Attack, source: foe, values: {Damage: 8}}]
        expect: {hero: {attributes: {Health: 38}}}
      - {at: 0.25, do: {actor: foe, apply: Weak}}
      - at: 0.5
        do: {actor: hero, apply: Attack, source: foe, values: {Damage: 8}}
        expect: {hero: {attributes: {Health: 29}}}

  - name: block absorbs an attack and expires at the start of its holder's turn
    clock: per_actor
    spawn: *duel
    timeline:
      - {at: 0, do: {actor: hero, apply: Block, values: {Block: 15}}}
      - at: 0.25
        do: {actor: foe, advance: 1}
        expect: {hero: {attributes: {Health: 50}, absorb: {Health: 4}}}
      - at: 0.5
        do: {actor: hero, advance: 1}
        expect: {hero: {attributes: {Energy: 3, Draw: 5}, absorb: {Health: 0}}}

  - name: poison executes and loses a stack only in its holder's turn
    clock: per_actor
    spawn: *duel
    timeline:
      - {at: 0, do: {actor: foe, apply: Poison, source: hero, stacks: 4}}
      - at: 0.25
        do: {actor: hero, advance: 1}
        expect: {foe: {attributes: {Health: 40}, stacks: {Poison: 4}}}
      - at: 0.5
        do: {actor: foe, advance: 1}
        expect: {foe: {attributes: {Health: 36}, stacks: {Poison: 3}}}

  - name: a foe killed by poison does not attack
    clock: per_actor
    spawn: *duel
    timeline:
      - {at: 0, do: {actor: foe, apply: Poison, source: hero, stacks: 40}}
      - at: 0.25
        do: {actor: foe, advance: 1}
        expect: {foe: {has: State.Dead}, hero: {attributes: {Health: 50}}}

  - name: the phoenix feather prevents one death
    clock: per_actor
    spawn: *duel
    timeline:
      - at: 0
        do: &lethal {actor: hero, apply: Damage, source: foe, values: {Damage: 99}}
        expect: {hero: {attributes: {Health: 10}, stacks: {PhoenixFeather: 0}}}
      - {at: 0.25, do: *lethal, expect: {hero: {has: State.Dead}}}
