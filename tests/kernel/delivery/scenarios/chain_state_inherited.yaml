# "a chain skips its earlier victims". Answer is another actor's ability and a chain of its own.
attribute_sets: {Stats: {Hits: 0}}
effects:
  Zap: {conditional: {activate: Answer}}
  Burn: {modifiers: {attribute: Hits, add: 1}}
abilities:
  Chain: {delivery: {shape: nearest, range: 3, hops: 1, effects: Zap}}
  Answer: {delivery: {shape: nearest, range: 3, hops: 1, effects: Burn}}
actors: {Unit: {abilities: Chain}, Guard: {abilities: Answer}}
scenarios:
  - name: an ability activated by a chain's hit can hit that chain's earlier victims
    spawn: {hero: Unit, first: {actor: Unit, position: [0, 2]}, second: {actor: Guard, position: [0, 4]}}
    timeline:
      - {at: 0, do: [{actor: hero, activate: Chain}]}
      - {at: 0.25, expect: {second: {activations: [{Answer: activated}]}}}
      - {at: 1, expect: {first: {attributes: {Hits: 1}}}}
