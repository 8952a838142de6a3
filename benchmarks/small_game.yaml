# The twelve-actor game of benchmarks/releases.py. It uses only the keys of release 0.2.0.
attribute_sets:
  Combat:
    Health: {base: 1000, min: 0, max: MaxHealth}
    MaxHealth: 1000
    Mana: {base: 100, min: 0, max: 100}
    Speed: 5
    Power: 10
actors:
  Fighter: {abilities: [Strike, Nova, Dash], effects: [Regen, Aura]}
  Dummy: {}
effects:
  Regen: {duration: infinite, period: 0.5, modifiers: [{attribute: Mana, add: 30}, {attribute: Health, add: 90}]}
  Aura: {duration: infinite, grant_tags: [State.Blessed], modifiers: [{attribute: Power, add: 2}]}
  Damage: {cues: [Cue.Hit], modifiers: [{attribute: Health, add: -source.Power}]}
  Burn:
    duration: 3
    period: 0.5
    grant_tags: [State.Burning]
    stacking: {by: target, limit: 3, period: keep}
    modifiers: [{attribute: Health, add: -1}]
  Slow: {duration: 0.3, grant_tags: [State.Slowed], modifiers: [{attribute: Speed, multiply: 0.7}]}
abilities:
  Strike: {cost: {Mana: 5}, cooldown: 0.15, delivery: {shape: target, effects: [Damage, Burn, Slow]}}
  Nova: {cooldown: 5, delivery: {shape: area, radius: 3, effects: [Damage]}}
  Dash: {cooldown: 2}
