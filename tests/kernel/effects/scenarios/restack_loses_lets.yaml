# follow-ups, `conditional` included, "get the last execution's let values as caller values".
attribute_sets: {Stats: {Health: 100, Score: 0}}
calculations: {Tick: {let: {hit: 5}, modifiers: {attribute: Health, add: -hit}}}
effects:
  Burn: {duration: 5, period: 0.5, stacking: {limit: 3}, calculation: Tick, conditional: {effect: Record, values: {Amount: hit}}}
  Record: {modifiers: {attribute: Score, add: caller.Amount}}
actors: {Unit: {}}
scenarios:
  - name: the conditional of a new stack reads the last execution's let values
    spawn: {hero: Unit}
    timeline:
      - {at: 0, do: [{actor: hero, apply: Burn}]}
      - {at: 0.75, do: [{actor: hero, apply: Burn}], expect: {hero: {attributes: {Score: 5}}}}
