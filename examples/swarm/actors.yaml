# Heroes throw fire from afar; grunts strike back, and now and then stun.

attribute_sets:
  Vitals:
    Health: {base: 100, min: 0, max: MaxHealth}
    MaxHealth: 100
    Mana: {base: 100, min: 0, max: 100}
  Combat:
    Power: 10
    Armor: 0
    Speed: {base: 5, min: 0}

actors:
  Hero:
    team: 1
    attributes: {Health: 200, MaxHealth: 200, Power: 15, Armor: 25}
    abilities: [Fireball, Sprint]
    effects: [Regen]
  Grunt:
    team: 2
    attributes: {Speed: 4}
    abilities: [Strike]
