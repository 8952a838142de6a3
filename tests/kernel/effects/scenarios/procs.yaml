# Proc chains, abilities as causes, inherited values and credit.
attribute_sets:
  Stats:
    Health: {base: 100, min: 0, max: MaxHealth}
    MaxHealth: 100
    Power: 10
    Count: 0
    Log: 0
    Experience: 0
    Bounty: 0
    Flag: 0
    LoopCount: 0
states:
  State.Dead: {when: target.Health <= 0, untargetable: true}
  State.Intangible: {untargetable: true}
  State.Flagged: {when: target.Flag > 0}
  State.LoopBounded: {when: 8 <= target.LoopCount <= 17}
actors:
  Hero: {team: 1, abilities: [Jab, Nova, Bolt, Shout, Cast, Scorch, Inspect, Report, Firepit, CreditedFirepit]}
  Avenger: {team: 1, abilities: Retaliate, effects: Signal}
  Bombardier: {team: 1, abilities: [Mortar, Grenade, Spark]}
  Foe: {team: 2}
  Goblin: {team: 2, attributes: {Health: 15, Bounty: 25}, effects: Mortal}
  Barrel: {attributes: {Health: 10}, effects: Explosive}
  Turret: {tags: State.Intangible, effects: TurretPulse}
  Flames: {tags: State.Intangible, attributes: {Power: 3}, effects: Smoulder}
calculations:
  Damage: {let: {hit: caller.Damage}, modifiers: {attribute: Health, add: -hit}}
  PowerDamage: {let: {hit: source.Power}, modifiers: {attribute: Health, add: -hit}}
  Shadowing: {let: {time: 7, absorbed: 3}, modifiers: {attribute: Count, override: time}}
effects:
  Damage: {tags: Effect.Damage, calculation: Damage}
  PowerDamage: {tags: Effect.Damage, calculation: PowerDamage}
  Bleed: {duration: 3, period: 1, tags: Effect.Damage.Periodic, calculation: Damage, stacking: {limit: 1}}
  Barb: {conditional: [{effect: Damage, values: {Damage: 5}}, {effect: Bleed, values: {Damage: 1}}]}
  Heal: {modifiers: {attribute: Health, add: caller.Amount}}
  Increment: {modifiers: {attribute: Count, add: 1}}
  Record: {modifiers: {attribute: Log, override: caller.Value}}
  Reward: {modifiers: {attribute: Experience, add: source.Bounty}}
  Mark: {duration: infinite}
  Empower: {duration: infinite, modifiers: {attribute: Power, add: 10}}
  Thorns: {duration: infinite, reactions: {received: Effect.Damage, do: {effect: Damage, to: source, values: {Damage: hit / 2}}}}
  Spikes: {duration: infinite, reactions: {received: Effect.Damage, do: {effect: Damage, to: source, values: {Damage: hit / 2}}}}
  AllProcThorns: {duration: infinite, reactions: {received: Effect.Damage, procs: all, do: {effect: Damage, to: source, values: {Damage: hit / 2}}}}
  NoProcThorns: {duration: infinite, reactions: {received: Effect.Damage, procs: false, do: {effect: Damage, to: source, values: {Damage: hit / 2}}}}
  Barbs: {duration: infinite, reactions: {received: Effect.Damage, do: {effect: Barb, to: source}}}
  NoProcBarbs: {duration: infinite, reactions: {received: Effect.Damage, procs: false, do: {effect: Barb, to: source}}}
  Lifesteal: {duration: infinite, reactions: {dealt: Effect.Damage, do: {effect: Heal, values: {Amount: hit / 2}}}}
  HitCounter: {duration: infinite, reactions: {received: Effect.Damage, do: Increment}}
  Parry: {duration: infinite, reactions: {incoming: Effect.Damage, block: true, do: {remove: self}}}
  TwoProcs:
    duration: infinite
    reactions:
      - {dealt: Effect.Damage, do: {effect: Damage, to: target, values: {Damage: 1}}}
      - {dealt: Effect.Damage, do: {effect: Damage, to: target, values: {Damage: 10}}}
  TwoProcsFirstAll:
    duration: infinite
    reactions:
      - {dealt: Effect.Damage, procs: all, do: {effect: Damage, to: target, values: {Damage: 1}}}
      - {dealt: Effect.Damage, do: {effect: Damage, to: target, values: {Damage: 10}}}
  CastOnHit: {duration: infinite, reactions: {dealt: Effect.Damage, do: {activate: Nova}}}
  Serrated: {duration: infinite, reactions: {dealt: Effect.Damage, do: [Increment, {effect: Bleed, to: target, values: {Damage: 4}}]}}
  Repeater: {duration: infinite, reactions: {event: Event.Ping, do: [Increment, {send: Event.Ping}]}}
  Signal: {duration: infinite, reactions: {dealt: Effect.Damage, when: target.Count < 3, do: [Increment, {send: Event.Proc}]}}
  Deploy: {duration: infinite, reactions: {received: Effect.Damage, cooldown: 100, do: {spawn: Turret, at: self, lifetime: 1.5}}}
  TurretPulse: {duration: infinite, period: 1, on_execute: {deliver: {shape: area, radius: 5, effects: Damage}, values: {Damage: 5}}}
  Mortal: {duration: infinite, reactions: {received: Effect.Damage, when: gained("State.Dead"), do: [{effect: Reward, to: source}, despawn]}}
  Explosive:
    duration: infinite
    reactions:
      received: Effect.Damage
      when: gained("State.Dead")
      do: {deliver: {shape: area, radius: 2.5, affects: all, effects: Damage}, values: {Damage: 30}}
  SetFlag: {tags: Effect.Flag, modifiers: {attribute: Flag, override: 1}}
  ClearFlag: {modifiers: [{attribute: Flag, override: 0}, {attribute: LoopCount, add: 1}]}
  FlagLoop: {duration: infinite, reactions: {received: Effect.Flag, when: gained("State.Flagged"), do: [ClearFlag, SetFlag]}}
  MarkOnSpell: {duration: infinite, reactions: [{activated: Skill.Spell, do: {effect: Mark, to: target}}, {activated: Jab, do: Increment}]}
  EmpowerOnSpell: {duration: infinite, reactions: {activated: Skill.Spell, do: Empower}}
  NovaOnSpell: {duration: infinite, reactions: {activated: Skill.Spell, do: {activate: Nova}}}
  Probe:
    tags: Effect.Fire.Direct
    modifiers: {attribute: Log, override: 100 + 10 * ability.has("Skill.Spell") + effect.has("Effect.Fire")}
    conditional: ChildProbe
  ChildProbe: {modifiers: {attribute: Count, override: 100 + 10 * ability.has("Skill.Spell") + effect.has("Effect.Fire")}}
  SpellTickCounter:
    duration: infinite
    reactions: {dealt: Effect.Damage, when: ability.has("Skill.Spell") and effect.has("Effect.Damage.Periodic"), do: Increment}
  ReportOnHit: {duration: infinite, reactions: {dealt: Effect.Damage, do: {activate: Report, values: {A: 1}}}}
  ReportNow: {conditional: {activate: Report, values: {A: 1}}}
  RecordDigits: {modifiers: {attribute: Log, override: 100 * caller.A + 10 * caller.B + caller.C}}
  RecordDistance: {modifiers: {attribute: Log, override: 100 + distance}}
  Smoulder: {duration: infinite, period: 1, on_execute: {deliver: {shape: area, radius: 2, effects: PowerDamage}}}
  Shadowing: {calculation: Shadowing, on_execute: {effect: Record, values: {Value: 10 * time + absorbed}}}
abilities:
  Jab: {tags: Skill.Attack, values: {Damage: 2}, delivery: {range: 5, effects: Damage}}
  Nova: {tags: Skill.Spell, values: {Damage: 20}, self_effects: Increment, delivery: {shape: area, radius: 5, effects: Damage}}
  Bolt: {tags: Skill.Spell.Fire, cooldown: 2, values: {Damage: source.Power}, delivery: {range: 10, effects: Damage}}
  Shout: {tags: Skill.Spell}
  Cast: {tags: Skill.Spell, commit: explicit, values: {Damage: source.Power}, waits: {delay: 1, do: [commit, end]}, delivery: {range: 10, effects: Damage}}
  Scorch: {tags: Skill.Spell, values: {Damage: 1}, delivery: {range: 10, effects: [Damage, Bleed]}}
  Inspect: {tags: Skill.Spell.Fire, delivery: {range: 10, effects: Probe}}
  Report: {values: {A: 2, B: 2}, self_effects: RecordDigits}
  Retaliate: {instancing: per_execution, triggers: {event: Event.Proc}, values: {Damage: 5}, delivery: {shape: area, radius: 5, effects: Damage}}
  Firepit: {on_activate: {spawn: Flames, at: point, lifetime: 2.5}}
  CreditedFirepit: {on_activate: {spawn: Flames, at: point, lifetime: 2.5, credit: owner}}
  Mortar: {delivery: {shape: area, center: target, range: 20, radius: 3, effects: RecordDistance}}
  Grenade: {delivery: {shape: projectile, speed: 20, range: 20, blast: 3, effects: RecordDistance}}
  Spark: {delivery: {shape: nearest, range: 5, hops: 2, affects: all, effects: RecordDistance}}
scenarios:
  - name: thorns damage raises lifesteal but not the same thorns entry on another holder
    spawn: {a: Hero, b: Foe}
    timeline:
      - {at: 0, do: [{actor: a, apply: Thorns}, {actor: b, apply: Thorns}, {actor: b, apply: Lifesteal}]}
      - {at: 1, do: [{actor: b, apply: Damage, source: a, values: {Damage: 40}}]}
      - {at: 2, expect: {a: {base: {Health: 80}}, b: {base: {Health: 70}}}}
  - name: a recursive reaction does not answer a separately authored one with the same cause key
    spawn: {a: Hero, b: Foe}
    timeline:
      - {at: 0, do: [{actor: a, apply: Spikes}, {actor: b, apply: Thorns}]}
      - {at: 1, do: [{actor: b, apply: Damage, source: a, values: {Damage: 40}}]}
      - {at: 2, expect: {a: {base: {Health: 80}}, b: {base: {Health: 60}}}}
  - name: sibling reactions have independent chains
    spawn: {a: Hero, b: Foe, c: Hero, d: Foe}
    timeline:
      - {at: 0, do: [{actor: b, apply: Thorns}, {actor: b, apply: Thorns}, {actor: c, apply: TwoProcs}]}
      - {at: 1, do: [{actor: b, apply: Damage, source: a, values: {Damage: 40}}, {actor: d, apply: Damage, source: c, values: {Damage: 20}}]}
      # d loses 20 + 1 + 10: both procs are recursive, so neither follows the other.
      - {at: 2, expect: {a: {base: {Health: 60}}, b: {base: {Health: 60}}, d: {base: {Health: 69}}}}
  - name: recursive on-hit procs fire once each, and their hits raise lifesteal and thorns
    spawn: {a: {actor: Hero, attributes: {Health: 10}}, b: {actor: Foe, position: [0, 1]}, c: {actor: Hero, position: [50, 0]}, d: {actor: Foe, position: [50, 1]}}
    timeline:
      - at: 0
        do: [{actor: a, apply: TwoProcs}, {actor: a, apply: Serrated}, {actor: a, apply: CastOnHit}, {actor: a, apply: Lifesteal}, {actor: b, apply: HitCounter}, {actor: c, apply: TwoProcs}, {actor: d, apply: Thorns}]
      - {at: 1, do: [{actor: b, apply: Damage, source: a, values: {Damage: 20}}, {actor: d, apply: Damage, source: c, values: {Damage: 20}}]}
      # Serrated is recursive through a period, and CastOnHit through an activation: b loses 20 + 1 + 10 + 3 * 4 + 20.
      # Thorns is recursive too, but has another cause key: c loses (20 + 1 + 10) / 2.
      - {at: 6, expect: {a: {base: {Health: 41.5, Count: 2}}, b: {base: {Health: 37, Count: 7}}, c: {base: {Health: 84.5}}, d: {base: {Health: 69}}}}
  - name: other recursive reactions follow one with procs all, which follows neither them nor itself
    spawn: {a: Hero, b: Foe, c: Hero, d: Foe, e: Hero, f: Foe}
    timeline:
      - {at: 0, do: [{actor: a, apply: TwoProcsFirstAll}, {actor: c, apply: Spikes}, {actor: d, apply: AllProcThorns}, {actor: e, apply: AllProcThorns}, {actor: f, apply: AllProcThorns}]}
      - at: 1
        do: [{actor: b, apply: Damage, source: a, values: {Damage: 20}}, {actor: d, apply: Damage, source: c, values: {Damage: 40}}, {actor: f, apply: Damage, source: e, values: {Damage: 40}}]
      # b loses 20 + (1 + 10) + 10, and d loses 40 + 10.
      - {at: 2, expect: {b: {base: {Health: 59}}, c: {base: {Health: 80}}, d: {base: {Health: 50}}, e: {base: {Health: 80}}, f: {base: {Health: 60}}}}
  - name: follow-ups and their periods inherit the chain and raise other reactions
    spawn: {a: Hero, b: Foe}
    timeline:
      - {at: 0, do: [{actor: a, apply: Barbs}, {actor: a, apply: HitCounter}, {actor: b, apply: Barbs}]}
      - {at: 1, do: [{actor: b, apply: Damage, source: a, values: {Damage: 40}}]}
      - {at: 6, expect: {a: {base: {Health: 92, Count: 4}}, b: {base: {Health: 60}}}}
  - name: cast on hit uses the ability's own values, raises lifesteal and does not retrigger itself
    spawn: {a: {actor: Hero, attributes: {Health: 50}}, b: {actor: Foe, position: [0, 1]}, c: {actor: Foe, position: [0, 2]}}
    timeline:
      - {at: 0, do: [{actor: a, apply: CastOnHit}, {actor: a, apply: Lifesteal}]}
      - {at: 1, do: [{actor: a, activate: Jab, target: b}]}
      - {at: 3, expect: {a: {base: {Health: 71, Count: 1}}, b: {base: {Health: 78}}, c: {base: {Health: 80}}}}
  - name: a lasting effect keeps its chain for its periods, and a new stack replaces the chain
    spawn: {a: Hero, b: Foe, c: Hero, d: Foe}
    timeline:
      - {at: 0, do: [{actor: a, apply: Serrated}, {actor: c, apply: Serrated}]}
      - {at: 1, do: [{actor: b, apply: Damage, source: a, values: {Damage: 10}}, {actor: d, apply: Damage, source: c, values: {Damage: 10}}]}
      # The request has an empty chain, so the period at 2 s fires Serrated, which refreshes Bleed until 5 s.
      - {at: 1.5, do: [{actor: d, apply: Bleed, source: c, values: {Damage: 4}}]}
      - {at: 8, expect: {a: {base: {Count: 1}}, b: {base: {Health: 78}, stacks: {Bleed: 0}}, c: {base: {Count: 2}}, d: {base: {Health: 74}, stacks: {Bleed: 0}}}}
  - name: an event carries the chain, and each request starts an empty one
    spawn: {a: Hero}
    timeline:
      - {at: 0, do: [{actor: a, apply: Repeater}]}
      - {at: 1, do: [{actor: a, send: Event.Ping}], expect: {a: {base: {Count: 1}, events: [Event.Ping, Event.Ping]}}}
      - {at: 2, do: [{actor: a, send: Event.Ping}], expect: {a: {base: {Count: 2}}}}
  - name: a triggered ability starts an empty chain
    spawn: {a: Avenger, b: {actor: Foe, position: [0, 1]}}
    timeline:
      - {at: 1, do: [{actor: b, apply: Damage, source: a, values: {Damage: 1}}]}
      - {at: 5, expect: {a: {base: {Count: 3}}, b: {base: {Health: 84}}}}
  - name: an actor spawned by a reaction joins the holder's team and starts an empty chain
    spawn: {a: Hero, b: {actor: Foe, position: [0, 1]}}
    timeline:
      - {at: 0, do: [{actor: a, apply: Deploy}, {actor: b, apply: Deploy}]}
      - {at: 1, do: [{actor: b, apply: Damage, source: a, values: {Damage: 10}}]}
      - {at: 6, expect: {a: {base: {Health: 95}}, b: {base: {Health: 85}}}}
  - name: procs false suppresses dealt and received at any depth, but not incoming
    spawn: {a: Hero, b: Foe, c: Hero, d: Foe}
    timeline:
      - {at: 0, do: [{actor: a, apply: HitCounter}, {actor: b, apply: NoProcBarbs}, {actor: b, apply: Lifesteal}, {actor: c, apply: Parry}, {actor: d, apply: NoProcThorns}]}
      - {at: 1, do: [{actor: b, apply: Damage, source: a, values: {Damage: 40}}, {actor: d, apply: Damage, source: c, values: {Damage: 40}}]}
      - {at: 6, expect: {a: {base: {Health: 92, Count: 0}}, b: {base: {Health: 60}}, c: {base: {Health: 100}, stacks: {Parry: 0}}}}
  - name: a kill by thorns gives experience, with or without procs
    spawn: {a: Hero, b: Goblin, c: Hero, d: Goblin}
    timeline:
      - {at: 0, do: [{actor: a, apply: Thorns}, {actor: c, apply: NoProcThorns}]}
      - {at: 1, do: [{actor: a, apply: Damage, source: b, values: {Damage: 40}}, {actor: c, apply: Damage, source: d, values: {Damage: 40}}]}
      - {at: 2, expect: {a: {base: {Experience: 25}}, b: {alive: false}, c: {base: {Experience: 25}}, d: {alive: false}}}
  - name: a reaction that calls gained fires within its own chain, so corpse explosions propagate
    spawn:
      a: Barrel
      b: {actor: Barrel, position: [0, 2]}
      c: {actor: Barrel, position: [0, 4]}
      d: {actor: Barrel, position: [0, 6]}
      survivor: {actor: Foe, position: [0, 8]}
      distant: {actor: Barrel, position: [0, 10]}
    timeline:
      - {at: 0, do: [{actor: a, apply: Damage, values: {Damage: 10}}]}
      - {at: 3, expect: {b: {has: [State.Dead]}, c: {has: [State.Dead]}, d: {has: [State.Dead]}, survivor: {base: {Health: 70}}, distant: {base: {Health: 10}}}}
  - name: the depth limit stops a loop of exempt reactions
    spawn: {a: Hero}
    timeline:
      - {at: 0, do: [{actor: a, apply: FlagLoop}]}
      - {at: 1, do: [{actor: a, apply: SetFlag}], expect: {a: {has: [State.LoopBounded]}}}
      - {at: 3, expect: {a: {has: [State.LoopBounded]}}}
  - name: activated matches names and tags, ignores refusals, and reaches the request's target or else the holder
    spawn: {a: Hero, b: Foe}
    timeline:
      - {at: 0, do: [{actor: a, apply: MarkOnSpell}]}
      - {at: 1, do: [{actor: a, activate: Bolt, target: b}, {actor: a, activate: Bolt, target: b}, {actor: a, activate: Jab, target: b}]}
      - {at: 1.5, expect: {a: {stacks: {Mark: 0}, base: {Count: 1}}, b: {stacks: {Mark: 1}}}}
      - {at: 2, do: [{actor: a, activate: Shout}]}
      - {at: 2.5, expect: {a: {stacks: {Mark: 1}, base: {Count: 1}}, b: {stacks: {Mark: 1}}}}
  - name: activated fires at commit, after the delivery has fixed its values
    spawn: {a: Hero, b: Foe}
    timeline:
      - {at: 0, do: [{actor: a, apply: EmpowerOnSpell}]}
      - {at: 1, do: [{actor: a, activate: Cast, target: b}]}
      - {at: 1.75, expect: {a: {attributes: {Power: 10}}}}
      - {at: 2.5, expect: {a: {attributes: {Power: 20}}, b: {base: {Health: 90}}}}
      - {at: 3, do: [{actor: a, activate: Cast, target: b}]}
      - {at: 3.5, do: [{actor: a, cancel: Cast}]}
      - {at: 5, expect: {a: {attributes: {Power: 20}}, b: {base: {Health: 90}}}}
  - name: a spell started by an activated reaction raises other activated reactions but not that one
    spawn: {a: Hero, b: {actor: Foe, position: [0, 1]}}
    timeline:
      - {at: 0, do: [{actor: a, apply: NovaOnSpell}, {actor: a, apply: EmpowerOnSpell}]}
      - {at: 1, do: [{actor: a, activate: Shout}]}
      - {at: 3, expect: {a: {base: {Count: 1}, stacks: {Empower: 2}}, b: {base: {Health: 80}}}}
  - name: ability.has reaches follow-ups and is 0 with no ability, and effect.has tests the effect being applied
    spawn: {a: Hero, b: Foe, c: Foe}
    timeline:
      - {at: 0, do: [{actor: a, activate: Inspect, target: b}, {actor: c, apply: Probe, source: a}]}
      - {at: 1, expect: {b: {base: {Log: 111, Count: 110}}, c: {base: {Log: 101, Count: 100}}}}
  - name: in a reaction ability.has and effect.has test the cause
    spawn: {a: Hero, b: Foe, c: Foe}
    timeline:
      - {at: 0, do: [{actor: a, apply: SpellTickCounter}]}
      - {at: 1, do: [{actor: a, activate: Scorch, target: b}, {actor: c, apply: Bleed, source: a, values: {Damage: 1}}]}
      - {at: 5, expect: {a: {base: {Count: 3}}, b: {base: {Health: 96}}, c: {base: {Health: 97}}}}
  - name: an activate action's values override the ability's, which override the inherited ones
    spawn: {a: Hero, b: Foe, c: Hero, d: Hero}
    timeline:
      - {at: 0, do: [{actor: a, apply: ReportOnHit}]}
      - at: 1
        do:
          - {actor: b, apply: Damage, source: a, values: {Damage: 1, A: 3, B: 3, C: 3}}
          - {actor: c, apply: ReportNow, values: {A: 3, B: 3, C: 3}}
          - {actor: d, activate: Report, values: {B: 3, C: 3}}
      - {at: 2, expect: {a: {base: {Log: 123}}, c: {base: {Log: 123}}, d: {base: {Log: 233}}}}
  - name: with credit a spawned actor delivers from its own position with its owner as source
    spawn:
      a: {actor: Hero, attributes: {Health: 50}}
      adjacent: {actor: Foe, position: [0, 1]}
      b: {actor: Foe, position: [0, 10]}
      c: {actor: Hero, position: [50, 0], attributes: {Health: 50}}
      d: {actor: Foe, position: [50, 10]}
    timeline:
      - {at: 0, do: [{actor: a, apply: Lifesteal}, {actor: c, apply: Lifesteal}]}
      - {at: 1, do: [{actor: a, activate: CreditedFirepit, point: [0, 10]}, {actor: c, activate: Firepit, point: [50, 10]}]}
      - {at: 5, expect: {a: {base: {Health: 60}}, adjacent: {base: {Health: 100}}, b: {base: {Health: 80}}, c: {base: {Health: 50}}, d: {base: {Health: 94}}}}
  - name: distance is measured from the area's centre, the blast, the owner or the last victim, and a chain skips its owner
    spawn:
      a: Bombardier
      p: {actor: Foe, position: [0, 12]}
      b: {actor: Bombardier, position: [50, 0]}
      q: {actor: Foe, position: [50, 12]}
      r: {actor: Foe, position: [52.5, 12]}
      c: {actor: Bombardier, position: [100, 0]}
      s: {actor: Foe, position: [100, 3]}
      t: {actor: Foe, position: [100, 7]}
    timeline:
      - {at: 0, do: [{actor: a, activate: Mortar, point: [0, 10]}, {actor: b, activate: Grenade, target: q}, {actor: c, activate: Spark}]}
      - {at: 2, expect: {p: {base: {Log: 102}}, q: {base: {Log: 100}}, r: {base: {Log: 102.5}}, c: {base: {Log: 0}}, s: {base: {Log: 103}}, t: {base: {Log: 104}}}}
  - name: a project's let shadows a new formula name
    spawn: {a: Hero}
    timeline:
      - {at: 1, do: [{actor: a, apply: Shadowing}], expect: {a: {base: {Count: 7, Log: 73}}}}
