# a held modifier is computed again in stage 2 only "if live".
attribute_sets: {Stats: {Power: 1, Score: 0, Armor: 0}}
effects:
  Buff:
    duration: 5
    modifiers: [{attribute: Score, add: elapsed}, {attribute: Armor, add: {formula: source.Power, live: true}}]
actors: {Unit: {}}
scenarios:
  - name: a modifier that is not live keeps its value beside a live one
    spawn: {hero: Unit}
    timeline:
      - {at: 0, do: [{actor: hero, apply: Buff}]}
      - {at: 1, expect: {hero: {attributes: {Score: 0}}}}
