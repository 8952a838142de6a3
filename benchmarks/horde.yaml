attribute_sets:
  Stats: {Health: 1000000, Power: 10}
actors:
  Soldier: {radius: 0.5, abilities: [Bolt, Nova]}
effects:
  Damage: {modifiers: [{attribute: Health, add: -source.Power}]}
abilities:
  Bolt: {delivery: {shape: projectile, speed: 12, range: 12, radius: 0.2, effects: [Damage]}}
  Nova: {delivery: {shape: area, radius: 4, count: 16, effects: [Damage]}}
