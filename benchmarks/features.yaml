# One small asset for each feature that benchmarks/interfaces.py times.
attribute_sets:
  Stats:
    Health: {base: 1000000, min: 0, max: MaxHealth}
    MaxHealth: 1000000
    Power: 10
    Armor: 5
    Speed: 5
    Mana: 1000000
actors:
  Fighter: {radius: 0.5, abilities: [Strike, Nova, Bolt, Swing, Riposte], effects: [Thorns]}
calculations:
  Blow:
    let: {hit: source.Power * (2 if random() < 0.2 else 1) * 100 / (100 + target.Armor)}
    modifiers: [{attribute: Health, add: -hit}]
effects:
  Damage: {modifiers: [{attribute: Health, add: -source.Power}]}
  Crit: {calculation: Blow, cues: [Cue.Hit]}
  Slow: {duration: 0.1, grant_tags: [State.Slowed], modifiers: [{attribute: Speed, multiply: 0.7}]}
  Burn: {duration: 0.1, period: 0.05, stacking: {by: target}, modifiers: [{attribute: Health, add: -1}]}
  Slash: {tags: [Effect.Melee], modifiers: [{attribute: Health, add: -1}]}
  Thorns: {duration: infinite, reactions: [{received: Effect.Melee, do: {effect: Damage, to: source}}]}
montages:
  Swing: {clips: [{name: swing, length: 0.1}], notifies: [{name: Hit, at: 0.05}]}
abilities:
  Strike: {cost: {Mana: 1}, cooldown: 0.05, delivery: {shape: target, effects: [Damage]}}
  Nova: {delivery: {shape: area, radius: 3, effects: [Damage]}}
  Bolt: {delivery: {shape: projectile, speed: 40, range: 4, effects: [Damage]}}
  Swing: {montages: [Swing], waits: [{montage_done: true, do: end}]}
  Riposte: {triggers: [{event: Event.Parry}], self_effects: [Damage]}
