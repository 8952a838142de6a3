# Dispel two debuffs
# Removes the two newest magical debuffs and keeps the rest.
include: ../basics.yaml

effects:
  Dispel: {conditional: {remove_tagged: Debuff.Magic, count: 2}}
  Weaken: {duration: 30, tags: Debuff.Magic, modifiers: {attribute: Power, add: -5}}
  Corrode: {duration: 30, tags: Debuff.Magic, modifiers: {attribute: Armor, add: -20}}
  Silence: {duration: 30, tags: Debuff.Magic, grant_tags: State.Silenced}

scenarios:
  - name: a dispel removes the two newest magical debuffs
    spawn: {hero: Hero}
    timeline:
      - at: 0
        do:
          - {actor: hero, apply: Weaken}
          - {actor: hero, apply: Corrode}
          - {actor: hero, apply: Silence}
          - {actor: hero, apply: Stun}
      - at: 0.25
        do: {actor: hero, apply: Dispel}
        expect: {hero: {stacks: {Weaken: 1, Corrode: 0, Silence: 0, Stun: 1}}}
      - {at: 0.5, do: {actor: hero, apply: Dispel}, expect: {hero: {stacks: {Weaken: 0, Stun: 1}}}}
