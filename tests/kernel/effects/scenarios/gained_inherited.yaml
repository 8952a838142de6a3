# gained() "is true only in follow-ups of the execution that caused it". Mark executes nothing.
attribute_sets: {Stats: {Health: 10, Kills: 0}}
states: {State.Dead: {when: target.Health <= 0}}
effects:
  Blow: {tags: Attack, modifiers: {attribute: Health, add: -10}, conditional: Mark}
  Mark: {tags: Attack, duration: 1}
  Hunter: {duration: infinite, reactions: {dealt: Attack, when: 'gained("State.Dead")', do: Reward}}
  Reward: {modifiers: {attribute: Kills, add: 1}}
actors: {Hero: {effects: Hunter}, Foe: {}}
scenarios:
  - name: one kill is rewarded once
    spawn: {hero: Hero, foe: Foe}
    timeline:
      - {at: 0, do: [{actor: foe, apply: Blow, source: hero}], expect: {hero: {attributes: {Kills: 1}}}}
