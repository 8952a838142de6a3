# hops is "how many times it goes on from a victim". The on_expire action has not run yet.
attribute_sets: {Stats: {Health: 10}}
effects:
  Charge: {duration: 5, on_expire: {deliver: {shape: nearest, range: 5, hops: 1, effects: Zap}}}
  Zap: {modifiers: {attribute: Health, add: -1}}
abilities: {Chain: {delivery: {shape: nearest, range: 3, hops: 1, effects: Charge}}}
actors: {Unit: {abilities: Chain}}
scenarios:
  - name: a chain hops although its effect starts another chain on expiry
    spawn: {hero: Unit, first: {actor: Unit, position: [0, 2]}, second: {actor: Unit, position: [0, 4]}}
    timeline:
      - {at: 0, do: [{actor: hero, activate: Chain}]}
      - {at: 0.5, expect: {second: {stacks: {Charge: 1}}}}
