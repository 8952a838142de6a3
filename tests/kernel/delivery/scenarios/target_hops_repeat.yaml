# "a chain skips its earlier victims".
attribute_sets: {Stats: {Hits: 0}}
effects: {Zap: {modifiers: {attribute: Hits, add: 1}}}
abilities: {Chain: {delivery: {shape: target, range: 5, hops: 2, effects: Zap}}}
actors: {Unit: {abilities: Chain}}
scenarios:
  - name: a chain of shape target hits its target once
    spawn: {hero: Unit, foe: {actor: Unit, position: [0, 2]}}
    timeline:
      - {at: 0, do: [{actor: hero, activate: Chain, target: foe}]}
      - {at: 1, expect: {foe: {attributes: {Hits: 1}}}}
