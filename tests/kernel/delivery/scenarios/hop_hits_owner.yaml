# "Only include_self lets a search hit its owner." include_self alone decides for the owner.
attribute_sets: {Stats: {Hits: 0}}
effects: {Zap: {modifiers: {attribute: Hits, add: 1}}}
abilities: {Chain: {delivery: {shape: nearest, range: 5, affects: all, hops: 1, effects: Zap}}}
actors: {Unit: {abilities: Chain}}
scenarios:
  - name: a chain without include_self never hits its owner
    spawn: {hero: Unit, foe: {actor: Unit, position: [0, 2]}}
    timeline:
      - {at: 0, do: [{actor: hero, activate: Chain}]}
      - {at: 0.25, expect: {hero: {attributes: {Hits: 0}}}}
