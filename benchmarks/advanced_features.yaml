# Procs, shields, builds and terrain for benchmarks/interfaces.py and benchmarks/shapes.py.
attribute_sets:
  Stats:
    Health: {base: 1000000, min: 0, max: MaxHealth, on_max_change: scale}
    MaxHealth: 1000000
    Power: 10
    Haste: 1
    Speed: 4
    Mana: 1000000
states:
  State.Dead: {when: target.Health <= 0, untargetable: true, on_gain: {effect: Reward, to: source_owner}}
  State.Marked: {when: target.has("Status.Mark"), on_gain: Reward, on_loss: Reward}
actors:
  Fighter:
    radius: 0.4
    height: 2
    movement: {speed: source.Speed}
    abilities: [Fireball, Ricochet, Chain, Channel]
    effects: [Gem, Procs]
  Walker: {radius: 0.4, movement: {speed: source.Speed, collide: true}}
  Hound: {radius: 0.3, movement: {speed: source.Speed}, foe: nearest, move: {range: 0.8}}
  Assassin: {radius: 0.3, movement: {speed: source.Speed}, foe: {lowest: target.Health}, move: {range: 0.8}}
  Cleaver: {abilities: [Chain], casters: {ability: Chain, auto: true, target: nearest, when: enemies_within(3) >= 2}}
effects:
  Damage: {modifiers: {attribute: Health, add: -1}}
  Reward: {modifiers: {attribute: Mana, add: 1}}
  Slash: {tags: Effect.Melee, modifiers: {attribute: Health, add: -1}}
  Blast: {tags: Effect.Spell, modifiers: {attribute: Health, add: -caller.Damage}}
  Kill: {modifiers: {attribute: Health, override: 0}}
  Curve: {modifiers: {attribute: Health, add: -round(exp(log(source.Power)) ** 1.5 % 7)}}
  Ward: {duration: 0.2, absorb: {attribute: Health, amount: 1.5, effects: Effect.Melee}, on_remove: Reward}
  Mark: {duration: 0.1, grant_tags: Status.Mark}
  Vigor: {duration: 0.1, modifiers: {attribute: MaxHealth, add: 100}}
  Ignite: {duration: 0.1, stacking: {limit: 1, strength: source.Power}}
  Bleed: {duration: 0.1, stacking: {limit: source.Power}}
  Gem:
    duration: infinite
    ability_modifiers:
      - {abilities: Skill.Spell, property: cooldown, compound: 0.999}
      - {abilities: Skill.Spell, property: values.Damage, add: 1}
  Procs:
    duration: infinite
    reactions:
      - {dealt: Effect.Melee, do: Reward}
      - {received: Effect.Melee, do: {effect: Damage, to: source}}
      - {activated: Skill.Spell, chance: 0.25, do: Reward}
abilities:
  Fireball:
    tags: Skill.Spell
    cost: {Mana: 1}
    cooldown: {duration: 0.05, charges: 2}
    values: {Damage: source.Power + target.Power}
    delivery: {shape: target, ignore_obstacles: true, effects: Blast}
  Channel: {cooldown: {duration: {formula: 0.2 / source.Haste, live: true}}}
  Ricochet:
    delivery:
      shape: projectile
      speed: 40
      range: 8
      bounce: 2
      effects: Damage
      on_end: {deliver: {shape: area, radius: 1, effects: Damage}}
  Chain: {cooldown: 0.1, delivery: {shape: projectile, speed: 40, range: 4, hops: 3, effects: Damage}}
