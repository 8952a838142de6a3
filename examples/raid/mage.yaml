# A caster whose damage per second has a closed form: see docs/balance.md.
attribute_sets:
  Vitals:
    Health: {base: 4000, min: 0}
    Mana: {base: 1000, min: 0, max: 1000}
  Ratings:
    Power: 200
    Intellect: 300
    Haste: 0
    Crit: {derived: Intellect / 1500}
    Speed: {derived: 1 + Haste / 1000}

actors:
  Caster:
    effects: Regeneration
    abilities: Evocate
  Mage:
    extends: Caster
    abilities: [Frostbolt, Pyroblast, Combustion]
    opener: [Pyroblast]
    priorities:
      - {ability: Evocate, when: source.Mana < 200}
      - {sequence: [Combustion, Pyroblast, Pyroblast], when: time > 10}
      - {ability: Frostbolt}

abilities:
  Frostbolt:
    cost: {Mana: 40}
    blocked_by: State.Casting
    owned_tags: State.Casting
    waits: {delay: 2 / source.Speed, do: [deliver, end]}
    delivery: {range: 40, effects: FrostHit}
  Pyroblast:
    cost: {Mana: 80}
    blocked_by: State.Casting
    owned_tags: State.Casting
    waits: {delay: 3 / source.Speed, do: [deliver, end]}
    delivery: {range: 40, effects: FireHit}
  Combustion: {cooldown: 60, blocked_by: State.Casting, self_effects: Combusting}
  Evocate: {self_effects: Evocation}

effects:
  FrostHit: {calculation: Frost}
  FireHit: {calculation: Fire}
  Combusting: {duration: 12, modifiers: {attribute: Power, multiply: 1.3}}
  Regeneration: {duration: infinite, period: 2, modifiers: {attribute: Mana, add: 20}}
  Evocation: {modifiers: {attribute: Mana, add: 700}}

  # Gear
  Robe: {duration: infinite, modifiers: [{attribute: Power, add: 300}, {attribute: Haste, add: 250}]}
  Staff: {duration: infinite, modifiers: {attribute: Power, add: 60}}
  Wand: {duration: infinite, modifiers: {attribute: Haste, add: 90}}
  Orb: {duration: infinite, modifiers: {attribute: Intellect, add: 120}}

calculations:
  Frost:
    let: {crit: random() < source.Crit}
    modifiers: {attribute: Health, add: -2 * source.Power * (1 + crit) * target.Exposure}
  Fire:
    let: {crit: random() < source.Crit}
    modifiers: {attribute: Health, add: -3.6 * source.Power * (1 + crit) * target.Exposure}
