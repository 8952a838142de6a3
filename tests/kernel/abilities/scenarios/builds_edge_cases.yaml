# Ability modifiers, charges, an ability's target and the values of an activate action.
attribute_sets:
  Stats: {Health: {base: 100, min: 0}, Mana: {base: 100, min: 0}, Rage: 0, Power: 10, Cap: 1, Count: 0, Log: 0}
actors:
  Hero: {team: 1, abilities: [Ritual, Builder, Blink, Roll, Vault, Zap, Echo, Half, Relay, Volley, Jab, Stamp, Watch, Execute, Block, Pulse, Ricochet, Finish]}
  Foe: {team: 2}
  Gunner: {abilities: Shot, casters: {ability: Shot, auto: true}}
  Hunter: {team: 1, abilities: Execute, priorities: {ability: Execute, target: nearest}}
effects:
  Damage: {tags: Effect.Damage, modifiers: {attribute: Health, add: -caller.Damage}}
  Record: {modifiers: {attribute: Log, override: caller.Value}}
  Increment: {modifiers: {attribute: Count, add: 1}}
  Append1: {modifiers: {attribute: Log, override: 10 * target.Log + 1}}
  Append2: {modifiers: {attribute: Log, override: 10 * target.Log + 2}}
  AppendPower: {modifiers: {attribute: Log, override: 100 * target.Log + source.Power}}
  Toll: {modifiers: [{attribute: Mana, add: -20}, {attribute: Rage, add: 10}]}
  CostGem: {duration: infinite, ability_modifiers: {abilities: [Ritual, Builder], property: cost, multiply: 0.5}}
  FreeGem: {duration: infinite, ability_modifiers: {abilities: Shot, property: cost.Mana, override: 0}}
  ChargeGem: {duration: infinite, ability_modifiers: {abilities: [Blink, Shot], property: charges, add: 1}}
  DamageGem: {duration: infinite, ability_modifiers: {abilities: Skill.Spell, property: values.Damage, multiply: 2}}
  PeriodicGem: {duration: 10, period: 1, ability_modifiers: {abilities: Zap, property: values.Damage, add: source.Power}}
  LiveGem: {duration: infinite, ability_modifiers: {abilities: Zap, property: values.Damage, add: {formula: source.Power, live: true}}}
  CooldownGem: {duration: infinite, ability_modifiers: {abilities: Block, property: cooldown, multiply: 0.5}}
  NegativeGem: {duration: infinite, ability_modifiers: {abilities: Block, property: cooldown, add: -100}}
  FirstGem: {duration: infinite, ability_modifiers: {abilities: [Stamp, Ricochet], add_effects: Append1}}
  SecondGem: {duration: infinite, ability_modifiers: {abilities: Stamp, add_effects: Append2}}
  PowerGem: {duration: infinite, ability_modifiers: {abilities: Stamp, add_effects: AppendPower}}
  Combo: {duration: 9, stacking: {by: source}}
  CastEcho: {conditional: {activate: Echo}}
  CastEchoWithOwn: {conditional: {activate: Echo, values: {Value: 3}}}
  CastHalf: {conditional: {activate: Half}}
  SendEcho: {conditional: {activate: Echo, to: source}}
  CastOnHit: {duration: infinite, reactions: {received: Effect.Damage, do: {activate: Watch}}}
abilities:
  Ritual: {cost: Toll}
  Builder: {cost: {Mana: 10, Rage: -10}}
  Shot: {cost: {Mana: 60}, cooldown: 100, self_effects: Increment}
  Blink: {cooldown: {duration: 10, tags: Cooldown.Move, charges: source.Cap}}
  Roll: {cooldown: {duration: 1, tags: Cooldown.Move}}
  Vault: {cooldown: {duration: 10, charges: {levels: [1, 2]}}}
  Block: {cooldown: {duration: {formula: 8, live: true}}}
  Zap: {tags: Skill.Spell, values: {Damage: 10}, delivery: {range: 10, effects: Damage}}
  Jab: {tags: Skill.Spell, delivery: {range: 10, effects: Damage}}
  Relay: {tags: Skill.Spell, values: {Damage: 10}, on_activate: {activate: Jab}}
  Volley:
    tags: Skill.Spell
    values: {Damage: 1}
    waits:
      - {delay: 1, do: {deliver: true, values: {Damage: 5}}}
      - {delay: 2, do: [{deliver: true, values: {Damage: caller.Damage * 3}}, end]}
    delivery: {range: 10, effects: Damage}
  Echo: {values: {Value: 7}, self_effects: Record}
  Half: {values: {Value: caller.Value / 2}, self_effects: Record}
  Stamp: {delivery: {range: 10, effects: []}}
  Ricochet: {delivery: {shape: nearest, range: 5, hops: 1, effects: []}}
  Watch: {waits: {delay: 1, do: [{effect: Record, values: {Value: target.Health}}, end]}}
  Pulse: {on_activate: [{effect: Damage, values: {Damage: 30}}, {effect: Record, values: {Value: target.Health}}]}
  Finish: {values: {Value: '100 * target.stacks("Combo") + 10 * target.stacks("Combo", "all") + target.remaining("Combo")'}, self_effects: Record}
  Execute: {cooldown: 100, values: {Damage: target.Health / 2}, delivery: {range: 10, affects: enemies, effects: Damage}}
scenarios:
  - name: only the negative adds of a cost effect are modified, and only when it is paid
    spawn: {a: Hero, b: Hero}
    timeline:
      - {at: 0, do: [{actor: a, apply: CostGem}, {actor: b, apply: CostGem}]}
      - {at: 1, do: [{actor: a, activate: Ritual}, {actor: b, apply: Toll}], expect: {a: {base: {Mana: 90, Rage: 10}}, b: {base: {Mana: 80}}}}
      - {at: 2, do: [{actor: a, activate: Builder}], expect: {a: {base: {Mana: 85, Rage: 20}}}}
  - name: a modifier wakes a caster that waits for its cost or a charge
    spawn: {a: Gunner}
    timeline:
      - {at: 1, do: [{actor: a, apply: ChargeGem}], expect: {a: {base: {Count: 1}}}}
      - {at: 2, do: [{actor: a, apply: FreeGem}], expect: {a: {base: {Count: 1}}}}
      - {at: 3, expect: {a: {base: {Count: 2, Mana: 40}}}}
  - name: a cooldown's tags follow its number of charges
    spawn: {a: Hero}
    timeline:
      - {at: 0, do: [{actor: a, activate: Blink}], expect: {a: {has: [Cooldown.Move]}}}
      - {at: 1, do: [{actor: a, set_base: {Cap: 2}}], expect: {a: {lacks: [Cooldown.Move], cooldown: {Blink: 0}}}}
      - {at: 2, do: [{actor: a, activate: Blink}], expect: {a: {has: [Cooldown.Move], cooldown: {Blink: 8}}}}
      - {at: 3, do: [{actor: a, apply: ChargeGem}], expect: {a: {lacks: [Cooldown.Move]}}}
      - {at: 4, do: [{actor: a, activate: Roll}, {actor: a, activate: Blink}], expect: {a: {activations: [{Roll: activated}, {Blink: cooldown}]}}}
      - {at: 6, do: [{actor: a, remove: ChargeGem}, {actor: a, set_base: {Cap: 1}}], expect: {a: {has: [Cooldown.Move], cooldown: {Blink: 14}}}}
  - name: charges follow the request's level and the granted level
    spawn: {a: Hero, b: Hero}
    timeline:
      - {at: 0, do: [{actor: a, activate: Vault}, {actor: b, activate: Vault}]}
      - {at: 1, do: [{actor: a, activate: Vault}, {actor: a, activate: Vault, level: 2}, {actor: b, grant: Vault, level: 2}], expect: {a: {activations: [{Vault: cooldown}, {Vault: activated}]}, b: {cooldown: {Vault: 0}}}}
  - name: a live cooldown follows its modifiers, and is never negative
    spawn: {a: Hero}
    timeline:
      - {at: 0, do: [{actor: a, activate: Block}]}
      - {at: 1.75, do: [{actor: a, apply: CooldownGem}]}
      - {at: 3, do: [{actor: a, apply: NegativeGem}]}
      - {at: 4, do: [{actor: a, activate: Block}], expect: {a: {activations: [{Block: activated}], cooldown: {Block: 0}}}}
  - name: a periodic effect holds ability modifiers, and a live one is read again
    spawn: {a: Hero, t: Foe}
    timeline:
      - {at: 0, do: [{actor: a, apply: PeriodicGem}, {actor: a, apply: LiveGem}, {actor: a, set_base: {Power: 1}}]}
      - {at: 1, do: [{actor: a, activate: Zap, target: t}], expect: {t: {base: {Health: 79}}}}
  - name: an inherited value is not modified again
    spawn: {a: Hero, t: Foe}
    timeline:
      - {at: 0, do: [{actor: a, apply: DamageGem}]}
      - {at: 1, do: [{actor: a, activate: Relay, target: t}]}
      - {at: 2, expect: {t: {base: {Health: 80}}}}
  - name: the values of a deliver action are modified once
    spawn: {a: Hero, t: Foe}
    timeline:
      - {at: 0, do: [{actor: a, apply: DamageGem}]}
      - {at: 1, do: [{actor: a, activate: Volley, target: t}]}
      - {at: 2.5, expect: {t: {base: {Health: 90}}}}
      - {at: 4, expect: {t: {base: {Health: 84}}}}
  - name: each instance adds its effects in order, and they capture the source
    spawn: {a: Hero, t: Foe}
    timeline:
      - {at: 0, do: [{actor: a, apply: FirstGem}, {actor: a, apply: SecondGem}, {actor: a, apply: FirstGem}, {actor: a, apply: PowerGem}]}
      - {at: 1, do: [{actor: a, activate: Stamp, target: t}], expect: {t: {base: {Log: 12110}}}}
  - name: added effects travel with every hop
    spawn: {a: Hero, p: {actor: Foe, position: [0, 3]}, q: {actor: Foe, position: [0, 6]}}
    timeline:
      - {at: 0, do: [{actor: a, apply: FirstGem}]}
      - {at: 1, do: [{actor: a, activate: Ricochet}]}
      - {at: 2, expect: {p: {base: {Log: 1}}, q: {base: {Log: 1}}}}
  - name: an activate action's own values win, then the ability's, then the inherited
    spawn: {a: Hero, b: Hero, c: Hero, d: Hero, t: Foe}
    timeline:
      - at: 0
        do:
          - {actor: a, apply: CastEchoWithOwn, values: {Value: 50}}
          - {actor: b, apply: CastEcho, values: {Value: 50}}
          - {actor: c, apply: CastHalf, values: {Value: 50}}
          - {actor: t, apply: SendEcho, source: d, values: {Value: 50}}
      - {at: 1, expect: {a: {base: {Log: 3}}, b: {base: {Log: 7}}, c: {base: {Log: 25}}, d: {base: {Log: 7}}}}
  - name: a despawned target is read as it last stood
    spawn: {a: Hero, t: {actor: Foe, attributes: {Health: 42}}}
    timeline:
      - {at: 0, do: [{actor: a, activate: Watch, target: t}]}
      - {at: 0.5, do: [{actor: t, despawn: true}]}
      - {at: 1, expect: {a: {base: {Log: 42}}}}
  - name: with no target the owner is read as it is now
    spawn: {a: Hero}
    timeline:
      - {at: 0, do: [{actor: a, activate: Pulse}], expect: {a: {base: {Log: 70}}}}
  - name: a priority's values read the target that it selected
    spawn: {a: Hunter, t: {actor: Foe, attributes: {Health: 40}}}
    timeline:
      - {at: 1, expect: {t: {base: {Health: 20}}}}
  - name: an ability that a reaction activates reads the other actor
    spawn: {a: Hero, t: {actor: Foe, attributes: {Health: 42}}}
    timeline:
      - {at: 0, do: [{actor: a, apply: CastOnHit}, {actor: a, apply: Damage, source: t, values: {Damage: 1}}]}
      - {at: 2, expect: {a: {base: {Log: 42}}}}
  - name: values count the owner's own stacks on the target
    spawn: {a: Hero, b: Hero, c: Hero, t: Foe}
    timeline:
      - {at: 0, do: [{actor: t, apply: Combo, source: a}, {actor: t, apply: Combo, source: a}]}
      - {at: 1, do: [{actor: t, apply: Combo, source: b}]}
      - at: 2
        do: [{actor: a, activate: Finish, target: t}, {actor: b, activate: Finish, target: t}, {actor: c, activate: Finish, target: t}]
        expect: {a: {base: {Log: 237}}, b: {base: {Log: 138}}, c: {base: {Log: 30}}}
