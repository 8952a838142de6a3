# Clocks in formulas, live times, and the timers that automatic casts count from.
attribute_sets:
  Stats: {Haste: 1, Count: 0, Log: 0, time: 5}
states:
  State.Late: {when: time > 1}
actors:
  Hero: {abilities: [Blink, Pulse, Shot]}
  Shooter: {abilities: Shot, casters: {ability: Shot, held: fire}}
  Buffed: {abilities: Shot, effects: Buff, casters: {ability: Shot, auto: true}}
  Rooted: {abilities: Shot, effects: Root, casters: {ability: Shot, auto: true}}
  Timer: {abilities: Shot, casters: {ability: Shot, every: 0.4}}
  Guard: {abilities: Stance, casters: {ability: Stance, auto: true}}
  Mage: {abilities: Cast, casters: {ability: Cast, auto: true}}
  Keeper: {abilities: Renew, priorities: {ability: Renew, when: not source.stacks("Buff")}}
  Sentry: {team: 1, abilities: Shot, casters: {ability: Shot, auto: true, target: nearest, when: 'not target.has("State.Shielded")'}}
  Shielded: {team: 2, effects: Shield}
effects:
  Increment: {modifiers: {attribute: Count, add: 1}}
  Buff: {duration: 1.1}
  Root: {duration: 0.1, grant_tags: State.Stunned, on_expire: Stun}
  Stun: {duration: 0.1, grant_tags: State.Stunned}
  Shield: {duration: 0.5, grant_tags: State.Shielded}
  Aura: {duration: 5}
  Global: {duration: 1.15, grant_tags: Cooldown.Global}
  ReadClock: {modifiers: {attribute: Log, override: time}}
  ReadLet: {calculation: Shadow}
  Ramp: {duration: infinite, modifiers: {attribute: Log, add: {formula: time, live: true}}}
  LiveBySource: {duration: {formula: 8 / source.Haste, live: true}}
calculations:
  Shadow: {let: {time: 7}, modifiers: {attribute: Log, override: time + target.time}}
abilities:
  Shot: {cooldown: 1, blocked_by: State.Stunned, self_effects: Increment}
  Stance: {while_active: Aura, waits: {delay: 1, do: end}}
  Cast: {blocked_by: Cooldown.Global, self_effects: Global, waits: {delay: 1, do: end}}
  Renew: {self_effects: Buff}
  Blink: {cooldown: {duration: {formula: 8 / source.Haste, live: true}, charges: 2}}
  Pulse: {waits: [{delay: {formula: 2 / source.Haste, live: true}, repeat: true, do: Increment}, {delay: 100, do: end}]}
scenarios:
  - name: a let or attribute named time wins over the clock
    spawn: {a: Hero}
    timeline:
      - {at: 1, do: [{actor: a, apply: ReadLet}], expect: {a: {base: {Log: 12}}}}
  - name: states and live modifiers follow time on an actor that does not change
    spawn: {a: Hero, b: Hero}
    timeline:
      - {at: 0, do: [{actor: b, apply: Ramp}]}
      - {at: 1, expect: {a: {lacks: [State.Late]}, b: {attributes: {Log: 1}}}}
      - {at: 1.25, expect: {a: {has: [State.Late]}}}
  - name: with per-actor clocks time is the holder's own
    clock: per_actor
    spawn: {a: Hero, b: Hero}
    timeline:
      - {at: 1, do: [{actor: a, advance: 2}, {actor: a, advance: 1}, {actor: b, advance: 0.5}]}
      - {at: 2, do: [{actor: a, apply: ReadClock}, {actor: b, apply: ReadClock, source: a}], expect: {a: {base: {Log: 3}, has: [State.Late]}, b: {base: {Log: 0.5}, lacks: [State.Late]}}}
  - name: later charges recharge at the new duration
    runtime: batch
    spawn: {a: Hero}
    timeline:
      - {at: 0, do: [{actor: a, activate: Blink}, {actor: a, activate: Blink}]}
      - {at: 1.75, do: [{actor: a, set_base: {Haste: 2}}]}
      - {at: 5, expect: {a: {remaining: {Blink.cooldown: 4}, stacks: {Blink.cooldown: 1}}}}
  - name: a live duration follows another actor, and a repeating live delay its owner
    runtime: batch
    spawn: {a: Hero, b: Hero}
    timeline:
      - {at: 0, do: [{actor: b, apply: LiveBySource, source: a}, {actor: a, activate: Pulse}]}
      - {at: 2.75, do: [{actor: a, set_base: {Haste: 2}}], expect: {a: {base: {Count: 1}}}}
      - {at: 3, expect: {b: {remaining: {LiveBySource: 2.5}}}}
      - {at: 3.5, expect: {a: {base: {Count: 2}}}}
      - {at: 4.5, expect: {a: {base: {Count: 3}}}}
  - name: a timer that did not block the caster does not count
    dt: 0.4
    spawn: {a: Buffed}
    timeline:
      - {at: 1.2, expect: {a: {cooldown: {Shot: 0.8}}}}
  - name: the last of two timers counts
    dt: 0.4
    spawn: {a: Rooted, b: Mage}
    timeline:
      - {at: 0.8, expect: {a: {cooldown: {Shot: 0.7}}}}
      - {at: 1.6, expect: {b: {remaining: {Global: 0.7}}}}
  - name: an every caster and another actor's timer count from now
    dt: 0.4
    spawn: {a: Timer, b: {actor: Sentry, position: [50, 0]}, c: {actor: Shielded, position: [50, 1]}}
    timeline:
      - {at: 0.8, expect: {b: {cooldown: {Shot: 1}}}}
      - {at: 1.6, expect: {a: {cooldown: {Shot: 1}}}}
  - name: while_active effects count from the delay that ended the last cast
    dt: 0.4
    spawn: {a: Guard}
    timeline:
      - {at: 1.6, expect: {a: {remaining: {Aura: 4.4}}}}
  - name: an effect that a priority's condition reads is a timer
    dt: 0.4
    spawn: {a: Keeper}
    timeline:
      - {at: 1.2, expect: {a: {remaining: {Buff: 1}}}}
  - name: a held button that was pressed after the cooldown counts from now
    dt: 0.4
    spawn: {a: Shooter}
    timeline:
      - {at: 0, do: [{actor: a, activate: Shot}]}
      - {at: 1.2, do: [{actor: a, press: fire}], expect: {a: {cooldown: {Shot: 1}}}}
      - {at: 2.4, expect: {a: {cooldown: {Shot: 0.8}}}}
