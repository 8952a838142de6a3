# Proc chains, state actions, pools, removal, maxima, stack counts, credit and chains in combination.
attribute_sets:
  Stats:
    Health: {base: 100, min: 0, max: MaxHealth, on_max_change: fill}
    MaxHealth: 100
    Grit: {base: 30, max: MaxGrit, on_max_change: shift}
    MaxGrit: 100
    Power: 10
    Heat: 0
    Count: 0
    Log: 0
    Experience: 0
states:
  State.Dead:
    when: target.Health <= 0
    untargetable: true
    on_gain:
      - {effect: Reward, to: source_owner}
      - {deliver: {shape: area, radius: 3, effects: PowerDamage}, when: target.has("Kind.Bomb")}
      - {deliver: {shape: area, radius: 3, effects: PowerDamage}, credit: source, when: target.has("Kind.Trap")}
      - {effect: Resurrect, when: target.has("Kind.Phoenix")}
  State.Hot:
    when: target.Heat >= 10
    on_gain: {effect: Append, values: {Digit: 1 + ability.has("Skill") + caller.Digit}}
  State.Shielded: {when: target.absorb("Health") > 10}
  State.Bounded: {when: 4000 <= target.Count + target.Log <= 4200}
actors:
  Hero: {team: 1, abilities: [Poke, Dart, Warm, Summon, Plant, Turret, Arc, SelfArc, Aimed, Shatter, Slow]}
  Foe: {team: 2}
  Bomb: {team: 2, tags: Kind.Bomb, attributes: {Health: 5, Power: 7}}
  Trap: {team: 2, tags: Kind.Trap, attributes: {Health: 5, Power: 7}}
  Phoenix: {team: 2, tags: Kind.Phoenix}
  Ember: {effects: AddHeat}
  Spider: {effects: Spit}
  Mine: {attributes: {Power: 1}, effects: Fuse}
  Archer: {attributes: {Power: 1}, abilities: Rocket, casters: {ability: Rocket, every: 1}}
  Brute: {team: 2, abilities: Poke, casters: {ability: Poke, every: 2, target: nearest}}
calculations:
  Damage: {let: {hit: caller.Damage}, modifiers: {attribute: Health, add: -hit}}
effects:
  Damage: {tags: Effect.Damage, calculation: Damage}
  PowerDamage: {tags: Effect.Damage, modifiers: {attribute: Health, add: -source.Power}}
  Heal: {tags: Effect.Heal, modifiers: {attribute: Health, add: 10}}
  Resurrect: {revives: true, modifiers: {attribute: Health, override: 50}}
  Reward: {modifiers: {attribute: Experience, add: 1}}
  Increment: {modifiers: {attribute: Count, add: 1}}
  Append: {modifiers: {attribute: Log, override: 10 * target.Log + caller.Digit}}
  AddHeat: {modifiers: {attribute: Heat, add: 10}}
  HitCounter: {duration: infinite, reactions: {received: Effect.Damage, do: Increment}}
  HealCounter: {duration: infinite, reactions: {received: Effect.Heal, do: Increment}}
  KillCounter: {duration: infinite, reactions: {dealt: Effect.Damage, when: gained("State.Dead"), do: Increment}}
  Curser: {duration: infinite, reactions: {dealt: Effect.Damage, do: {effect: Hex, to: target}}}
  Hex: {duration: 5, on_remove: PowerDamage}
  Signal: {duration: infinite, reactions: {received: Effect.Damage, procs: false, do: {send: Event.Hurt}}}
  Answer: {duration: infinite, reactions: {event: Event.Hurt, do: PowerDamage}}
  Ping: {duration: infinite, reactions: {received: Effect.Damage, do: [Increment, {send: Event.Hurt, to: source}]}}
  Pong: {duration: infinite, reactions: {event: Event.Hurt, do: {effect: PowerDamage, to: source}}}
  SlowProc: {duration: infinite, reactions: {dealt: Effect.Damage, do: [Increment, {activate: Slow}]}}
  Gem: {duration: infinite, ability_modifiers: {abilities: Shatter, add_effects: PowerDamage}}
  ShatterProc: {duration: infinite, reactions: {dealt: Effect.Damage, do: {activate: Shatter}}}
  DamageProc: {duration: infinite, reactions: {dealt: Effect.Damage, do: {effect: PowerDamage, to: target}}}
  AbilityProbe: {modifiers: {attribute: Log, override: 10 + ability.has("Skill")}}
  ProbeProc: {duration: infinite, reactions: {dealt: Effect.Damage, when: ability.has("Skill"), do: AbilityProbe}}
  Avenge: {duration: infinite, reactions: {gaining: State.Dead, do: {effect: Increment, to: source}}}
  Ward: {duration: infinite, absorb: {attribute: Health, amount: 30}}
  SetHealth: {modifiers: {attribute: Health, override: 40}}
  Halve: {modifiers: {attribute: Health, multiply: 0.5}}
  Bleed: {duration: 3, period: 1, modifiers: {attribute: Health, add: -12}}
  Echo: {calculation: Damage, on_execute: {effect: Append, values: {Digit: caller.absorbed}}}
  Fragile: {duration: infinite, remove_when: State.Hot, on_remove: {effect: Append, values: {Digit: 7}}}
  Plate: {duration: infinite, tags: Slot, remove_effects: Slot, modifiers: {attribute: MaxHealth, add: 50}, on_remove: {effect: Append, values: {Digit: target.MaxHealth}}}
  Token: {duration: infinite, on_remove: Increment}
  Purse: {conditional: [Token, Token, Token, Token, Token, Token, Token, Token, Token, Token]}
  Weaken: {duration: infinite, modifiers: {attribute: MaxGrit, add: -50}}
  Venom: {duration: 20, period: 15, modifiers: {attribute: Health, add: -500}}
  Spit: {duration: infinite, period: 1, on_execute: {deliver: {shape: nearest, range: 5, effects: Venom}}}
  Fuse: {duration: 1, on_expire: [{deliver: {shape: area, radius: 3, effects: PowerDamage}}, despawn]}
  Sunder: {duration: 10, stacking: {}}
  Strong: {duration: 10, stacking: {strength: source.Power}}
  CountOwn: {modifiers: {attribute: Log, override: 'target.stacks("Sunder", "own")'}}
  Rend: {duration: 10, stacking: {by: source}, modifiers: {attribute: Heat, add: -1 - target.stacks("Rend")}}
  Splash: {modifiers: {attribute: Count, add: 1}, conditional: {deliver: {shape: area, radius: 2.5, effects: Reward}}}
  Bounce: {modifiers: {attribute: Count, add: 1}, conditional: {deliver: {shape: target, effects: Bounce}}}
abilities:
  Poke: {tags: Skill, delivery: {range: 9, effects: PowerDamage}}
  Slow: {waits: {delay: 1, do: [deliver, end]}, delivery: {range: 9, effects: PowerDamage}}
  Shatter: {delivery: {range: 9, effects: Increment}}
  Dart: {delivery: {shape: area, radius: 9, effects: [Strong, {effect: Sunder, stacks: source.Power * target.Power / 50}, Increment]}}
  Warm: {tags: Skill, values: {Digit: 5}, self_effects: AddHeat}
  Summon: {on_activate: {spawn: Spider, lifetime: 1.5}}
  Plant: {on_activate: {spawn: Mine, at: point, credit: owner}}
  Turret: {on_activate: {spawn: Archer, at: point, lifetime: 1.5, credit: owner}}
  Rocket: {delivery: {shape: projectile, speed: 8, range: 2, on_end: {deliver: {shape: area, radius: 2, effects: PowerDamage}}}}
  Arc: {delivery: {shape: nearest, range: 2.5, hops: 1, effects: Splash}}
  SelfArc: {delivery: {shape: target, range: 3, hops: 1, affects: enemies, include_self: true, effects: Increment}}
  Aimed: {delivery: {shape: target, range: 3, hops: 2, effects: Increment}}
scenarios:
  - name: on_remove uses the chain that its effect kept
    spawn: {a: Hero, b: Foe}
    timeline:
      - {at: 0, do: [{actor: a, apply: Curser}, {actor: b, apply: PowerDamage, source: a}]}
      - {at: 1, do: {actor: b, remove: Hex}, expect: {b: {base: {Health: 80}, stacks: {Hex: 0}}}}
  - name: procs false continues through an event and its reaction
    spawn: {a: Hero}
    timeline:
      - {at: 0, do: [{actor: a, apply: Signal}, {actor: a, apply: Answer}, {actor: a, apply: HitCounter}]}
      - {at: 1, do: {actor: a, apply: PowerDamage}, expect: {a: {base: {Health: 80, Count: 1}}}}
  - name: procs false ends at a state action
    spawn: {a: Hero, b: {actor: Bomb, attributes: {Health: 15}, position: [0, 1]}}
    timeline:
      - {at: 0, do: [{actor: b, apply: Signal}, {actor: b, apply: Answer}, {actor: a, apply: HitCounter}]}
      - {at: 1, do: {actor: b, apply: PowerDamage, source: a}}
      - {at: 2, expect: {a: {base: {Health: 93, Count: 1}}, b: {has: State.Dead}}}
  - name: a loop through two actors and two reactions runs once
    spawn: {a: Hero, b: Foe}
    timeline:
      - {at: 0, do: [{actor: a, apply: Pong}, {actor: b, apply: Ping}]}
      - {at: 1, do: {actor: b, apply: PowerDamage, source: a}, expect: {b: {base: {Health: 80, Count: 1}}}}
  - name: an activated ability keeps the chain for its waits
    spawn: {a: Hero, b: Foe}
    timeline:
      - {at: 0, do: [{actor: a, apply: SlowProc}, {actor: b, apply: PowerDamage, source: a}]}
      - {at: 5, expect: {a: {base: {Count: 1}}, b: {base: {Health: 80}}}}
  - name: a reaction is recursive through an add_effects that its holder lacks
    spawn: {a: Hero, b: Foe}
    timeline:
      - {at: 0, do: [{actor: a, apply: ShatterProc}, {actor: a, apply: DamageProc}, {actor: b, apply: PowerDamage, source: a}]}
      - {at: 2, expect: {b: {base: {Health: 80, Count: 1}}}}
  - name: what a reaction applies has no ability
    spawn: {a: Hero, b: Foe}
    timeline:
      - {at: 0, do: {actor: a, apply: ProbeProc}}
      - {at: 1, do: {actor: a, activate: Poke, target: b}, expect: {a: {base: {Log: 10}}}}
  - name: state actions have no ability or caller values, and run for a starting effect
    spawn: {a: Hero, b: Ember}
    timeline:
      - {at: 0, do: {actor: a, activate: Warm}, expect: {a: {base: {Log: 1}}, b: {base: {Log: 1}}}}
  - name: a state's delivery comes from the holder, or with credit from the causing source
    spawn:
      a: Hero
      bomb: {actor: Bomb, position: [0, 1]}
      b: {actor: Foe, position: [0, 2]}
      c: {actor: Hero, position: [50, 0]}
      trap: {actor: Trap, position: [50, 1]}
      d: {actor: Foe, position: [50, 2]}
    timeline:
      - {at: 0, do: [{actor: a, activate: Poke, target: bomb}, {actor: c, activate: Poke, target: trap}]}
      - {at: 1, expect: {a: {base: {Health: 93}}, b: {base: {Health: 100}}, c: {base: {Health: 100}}, d: {base: {Health: 90}}}}
  - name: a state that on_gain undoes was still gained
    spawn: {a: Hero, b: Phoenix}
    timeline:
      - {at: 0, do: [{actor: a, apply: KillCounter}, {actor: b, apply: Damage, source: a, values: {Damage: 500}}]}
      - {at: 1, expect: {a: {base: {Count: 1, Experience: 1}}, b: {base: {Health: 50}, lacks: State.Dead}}}
  - name: a locked heal still raises reactions
    spawn: {a: {actor: Hero, attributes: {Health: 0}}}
    timeline:
      - {at: 0, do: [{actor: a, apply: HealCounter}, {actor: a, apply: Heal}], expect: {a: {base: {Health: 0, Count: 1}}}}
  - name: gaining reaches the source of a period, which is rewarded once
    spawn: {a: Hero, b: {actor: Foe, attributes: {Health: 20}}}
    timeline:
      - {at: 0, do: [{actor: b, apply: Avenge}, {actor: b, apply: Bleed, source: a}]}
      - {at: 4, expect: {a: {base: {Count: 1, Experience: 1}}}}
  - name: a pool absorbs a factor and periods but no override, and a state can read it
    spawn: {a: Hero, b: Hero}
    timeline:
      - at: 0
        do: [{actor: a, apply: Ward}, {actor: a, apply: SetHealth}, {actor: b, apply: Ward}, {actor: b, apply: Bleed}]
        expect: {a: {base: {Health: 40}, absorb: {Health: 30}, has: State.Shielded}}
      - {at: 1, do: {actor: a, apply: Halve}, expect: {a: {base: {Health: 40}, absorb: {Health: 10}, lacks: State.Shielded}}}
      - {at: 3, expect: {b: {base: {Health: 94}, stacks: {Ward: 0}}}}
  - name: a caller value named absorbed takes precedence
    spawn: {a: Hero}
    timeline:
      - {at: 0, do: [{actor: a, apply: Ward}, {actor: a, apply: Echo, values: {Damage: 4}}, {actor: a, apply: Echo, values: {Damage: 4, absorbed: 9}}]}
      - {at: 1, expect: {a: {base: {Log: 49}}}}
  - name: on_remove runs before the state actions of its change, and after a swap is complete
    spawn: {a: Hero, b: Hero}
    timeline:
      - at: 0
        do: [{actor: a, apply: Fragile}, {actor: a, apply: AddHeat}, {actor: b, apply: Plate}, {actor: b, apply: Plate}]
        expect: {a: {base: {Log: 71}}, b: {base: {Log: 150, Health: 150}}}
  - name: the on_remove lists of one removal do not nest
    spawn: {a: Hero}
    timeline:
      - {at: 0, do: [{actor: a, apply: Purse}, {actor: a, apply: Purse}, {actor: a, remove: Token}], expect: {a: {base: {Count: 20}}}}
  - name: shift leaves 1 without a min
    spawn: {a: Hero}
    timeline:
      - {at: 0, do: {actor: a, apply: Weaken}, expect: {a: {base: {Grit: 1}}}}
  - name: an entry's stacks is read at each hit, and the hit continues after weaker
    spawn: {a: Hero, strong: {actor: Hero, attributes: {Power: 20}}, b: Foe, c: {actor: Foe, attributes: {Power: 25}}, d: {actor: Foe, attributes: {Power: 1}}}
    timeline:
      - {at: 0, do: {actor: b, apply: Strong, source: strong}}
      - at: 1
        do: {actor: a, activate: Dart}
        expect:
          b: {refused: [{Strong: weaker}], stacks: {Sunder: 2}, base: {Count: 1}}
          c: {stacks: {Sunder: 5}}
          d: {refused: [], stacks: {Sunder: 0}, base: {Count: 1}}
  - name: own counts a shared stack for its latest source, and a held modifier reads its own stack
    spawn: {a: Hero, b: Hero, t: Foe}
    timeline:
      - {at: 0, do: [{actor: t, apply: Sunder, source: a, stacks: 2}, {actor: t, apply: Sunder, source: b}, {actor: t, apply: CountOwn, source: b}], expect: {t: {base: {Log: 3}}}}
      - {at: 1, do: {actor: t, apply: CountOwn, source: a}, expect: {t: {base: {Log: 0}}}}
      - {at: 2, do: [{actor: t, apply: Rend, source: a}, {actor: t, apply: Rend}], expect: {t: {attributes: {Heat: -2}}}}
  - name: a source that was despawned long ago keeps its owner
    spawn: {a: Hero, b: {actor: Foe, position: [0, 2]}}
    timeline:
      - {at: 0, do: {actor: a, activate: Summon}}
      - {at: 17, expect: {a: {base: {Experience: 1}}, b: {has: State.Dead}}}
  - name: credit holds for a last delivery and for a projectile's end
    spawn: {a: Hero, b: {actor: Foe, position: [0, 20]}, c: {actor: Foe, position: [1, 42]}}
    timeline:
      - {at: 0, do: [{actor: a, activate: Plant, point: [0, 20]}, {actor: a, activate: Turret, point: [0, 40]}]}
      - {at: 3, expect: {b: {base: {Health: 90}}, c: {base: {Health: 90}}}}
  - name: a delivery fired by a chain's hit reaches that chain's victims
    spawn: {a: Hero, b: {actor: Foe, position: [0, 2]}, c: {actor: Foe, position: [0, 4]}}
    timeline:
      - {at: 0, do: {actor: a, activate: Arc}}
      - {at: 2, expect: {b: {base: {Count: 1, Experience: 1}}, c: {base: {Count: 1, Experience: 1}}}}
  - name: a chain of shape target hops to the nearest actor, and to its owner only with include_self
    spawn: {a: Hero, b: {actor: Foe, position: [0, 1]}, c: {actor: Foe, position: [0, 3]}}
    timeline:
      - {at: 0, do: {actor: a, activate: Aimed, target: b}}
      - {at: 2, do: {actor: a, activate: SelfArc, target: b}, expect: {a: {base: {Count: 0}}, c: {base: {Count: 1}}}}
      - {at: 4, expect: {a: {base: {Count: 1}}, b: {base: {Count: 2}}, c: {base: {Count: 1}}}}
  - name: a direct request's deliveries start the depth anew and stop at the follow-up limit
    runtime: scripted
    spawn: {a: Hero}
    timeline:
      - {at: 0, do: {actor: a, apply: Bounce}, expect: {a: {has: State.Bounded}}}
      - {at: 1, expect: {a: {has: State.Bounded}}}
  - name: an interval caster acts only when its own clock reaches the interval
    clock: per_actor
    spawn: {a: Hero, b: Brute}
    timeline:
      - {at: 1, do: [{actor: b, advance: 1}, {actor: a, advance: 5}], expect: {a: {base: {Health: 100}}}}
      - {at: 2, do: {actor: b, advance: 1}, expect: {a: {base: {Health: 90}}}}
