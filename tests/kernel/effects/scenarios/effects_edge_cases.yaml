# Edge cases of effects, stacking, follow-ups, grants and cues.
attribute_sets:
  Stats: {Health: 100, Power: 10, Count: 0, Out: 0}
actors:
  Plain: {abilities: [Listen]}
  Fiery: {tags: Element.Fire, attributes: {Power: 3}}
calculations:
  Roll: {let: {hit: source.Power * 2, more: hit + 1}, modifiers: {attribute: Health, add: -hit}}
  Grow: {let: {seen: target.Count}, modifiers: {attribute: Count, add: 1}}
effects:
  Mark: {modifiers: {attribute: Count, add: 1}}
  Stance:
    duration: 5
    tags: Stance
    remove_effects: Stance
    stacking: {by: source}
    cues: Cue.Stance
  Solo: {duration: 5, tags: Solo, remove_effects: Solo, cues: Cue.Solo}
  Dormant:
    duration: 5
    period: 1
    execute_on_apply: true
    inhibited_by: State.Off
    modifiers: {attribute: Count, add: 1}
    cues: Cue.Dormant
    conditional: {event: Event.Landed}
  Ticker: {duration: 5, period: 1, cues: Cue.Tick, conditional: Mark}
  Elder: {duration: infinite, grant_tags: Seat.Elder, inhibited_by: [Seat.Younger, State.Off]}
  Younger: {duration: infinite, grant_tags: Seat.Younger, inhibited_by: [Seat.Elder, State.Off]}
  Chaser: {duration: infinite, grant_tags: Loop.A, ongoing: Loop.B}
  Fleer: {duration: infinite, grant_tags: Loop.B, inhibited_by: Loop.A}
  Proud:
    duration: infinite
    grant_tags: State.Proud
    inhibited_by: State.Proud
    modifiers: {attribute: Out, add: 1}
  Shy: {duration: infinite, grant_tags: State.Shy, remove_when: [State.Shy, State.Seen]}
  Both:
    duration: infinite
    period: 1
    ongoing: {none: State.Off}
    inhibited_by: State.Off
    modifiers: {attribute: Count, add: 1}
  Roles:
    calculation: Roll
    conditional:
      - effect: Mark
        to: source
        source_tags: Element.Fire
        when: source.Power == 3 and target.Power == 10
      - {effect: Tell, to: source}
      - event: Event.Told
        to: source
        magnitude: hit + caller.more * 100 + caller.Missing + target.Power * 1000
  Tell: {modifiers: {attribute: Out, override: source.Power * 100 + target.Power + caller.hit / 10}}
  Record: {modifiers: {attribute: Health, override: caller.event}}
  Blame: {modifiers: {attribute: Count, add: 100}}
  Late:
    duration: 1
    grant_tags: State.Late
    on_expire:
      - {effect: Mark, target_tags: State.Wet}
      - {effect: Blame, when: target.has("State.Late")}
  Growing: {duration: 3, period: 1, calculation: Grow, on_expire: Seen}
  Seen: {modifiers: {attribute: Out, override: caller.seen}}
  Parent: {modifiers: {attribute: Power, add: 90}, conditional: Child}
  Child: {modifiers: {attribute: Out, override: source.Power}}
  Pile: {duration: 5, tags: Heap, stacking: {by: source}, cues: Cue.Pile}
  Glow: {duration: 5, grant_tags: Heap.Glow}
  Lend: {duration: 1, grant_abilities: Hum}
  LendToFinish: {duration: 1, grant_abilities: {ability: Hum, on_removal: finish}}
  LendAtLevel: {duration: 1, grant_abilities: Show}
  Level: {modifiers: {attribute: Out, override: level}}
  Ward: {duration: infinite, immune_to: Curse, tags: Curse}
  Full:
    duration: 2
    remove_effects: Heap
    stacking: {limit: 1, overflow: {effects: Mark, deny: true}}
    conditional: Blame
  Brim:
    duration: infinite
    stacking: {limit: 1, overflow: {effects: Parent}}
    modifiers: {attribute: Health, add: source.Power}
  Fading:
    duration: 1
    period: 1
    stacking: {expiry: remove_one}
    modifiers: {attribute: Count, add: stacks}
    on_expire: Blame
  Filtered:
    duration: 5
    stacking: {}
    modifiers: {attribute: Out, add: {caller: Amount}, source_tags: Element.Fire}
abilities:
  Listen: {waits: {effect_applied: Ticker, repeat: true, do: {apply: Blame}}}
  Hum: {stay_active: true, cooldown: 3}
  Show: {self_effects: Level}
  Hear: {triggers: {event: Event.Told}, self_effects: Record, delivery: {effects: Blame}}
scenarios:
  - name: remove_effects excludes only the stack being joined
    spawn: {a: Plain, b: Plain}
    timeline:
      - at: 0
        do: [{actor: a, apply: Stance}, {actor: a, apply: Stance}]
        expect: {a: {stacks: {Stance: 2}}}
      - at: 0.25
        do: {actor: a, apply: Stance, source: b}
        expect: {a: {stacks: {Stance: 1}, cues: [{Cue.Stance: removed}, {Cue.Stance: added}]}}
      - at: 0.5
        do: [{actor: a, apply: Solo}, {actor: a, apply: Solo}]
        expect: {a: {stacks: {Solo: 1}}}
  - name: an effect applied while inactive skips execute_on_apply and its cue, but counts as applied
    spawn: {a: Plain, b: Plain}
    timeline:
      - at: 0
        do: [{actor: a, add_tag: State.Off}, {actor: a, apply: Dormant}, {actor: b, apply: Dormant}]
        expect:
          a: {attributes: {Count: 0}, cues: [], events: [Event.Landed], stacks: {Dormant: 1}}
          b: {attributes: {Count: 1}, cues: [{Cue.Dormant: added}, {Cue.Dormant: executed}]}
      - at: 0.25
        do: {actor: a, remove_tag: State.Off}
        expect: {a: {attributes: {Count: 0}, cues: [{Cue.Dormant: added}]}}
      - {at: 0.5, do: {actor: a, add_tag: State.Off}, expect: {a: {cues: [{Cue.Dormant: removed}]}}}
      - at: 5
        expect:
          a: {cues: [], stacks: {Dormant: 0}}
          b: {cues: [{Cue.Dormant: executed}, {Cue.Dormant: removed}]}
  - name: a period's execution does not count as an application
    spawn: {a: Plain}
    timeline:
      - {at: 0, do: [{actor: a, activate: Listen}, {actor: a, apply: Ticker}]}
      - {at: 3, expect: {a: {attributes: {Count: 101}}}}
  - name: the oldest effect in the wrong state switches first
    spawn: {a: Plain}
    timeline:
      - at: 0
        do: [{actor: a, add_tag: State.Off}, {actor: a, apply: Elder}, {actor: a, apply: Younger}]
        expect: {a: {lacks: Seat}}
      - at: 0.25
        do: {actor: a, remove_tag: State.Off}
        expect: {a: {has: Seat.Elder, lacks: Seat.Younger}}
  - name: effects that keep switching each other stay off
    spawn: {a: Plain}
    timeline:
      - at: 0
        do: [{actor: a, apply: Chaser}, {actor: a, apply: Fleer}]
        expect: {a: {lacks: Loop.A, stacks: {Chaser: 1, Fleer: 1}}}
  - name: the same tag from another grant does count
    spawn: {a: Plain}
    timeline:
      - at: 0
        do: [{actor: a, apply: Proud}, {actor: a, add_tag: State.Proud}]
        expect: {a: {attributes: {Out: 0}}}
      - {at: 0.25, do: {actor: a, remove_tag: State.Proud}, expect: {a: {attributes: {Out: 1}}}}
      - at: 0.5
        do: {actor: a, apply: Proud}
        expect: {a: {attributes: {Out: 1}, stacks: {Proud: 2}}}
  - name: remove_when leaves out the effect's own tags, and a bare list means any
    spawn: {a: Plain}
    timeline:
      - at: 0
        do: [{actor: a, apply: Shy}, {actor: a, add_tag: State.Wet}]
        expect: {a: {stacks: {Shy: 1}}}
      - {at: 0.25, do: {actor: a, add_tag: State.Seen}, expect: {a: {stacks: {Shy: 0}}}}
  - name: ongoing wins over inhibition, and a period that is not overdue keeps its time
    spawn: {a: Plain}
    timeline:
      - {at: 0, do: [{actor: a, apply: Both}, {actor: a, add_tag: State.Off}]}
      - {at: 2.5, do: {actor: a, remove_tag: State.Off}, expect: {a: {attributes: {Count: 1}}}}
      - {at: 2.75, do: {actor: a, add_tag: State.Off}}
      - {at: 3.25, do: {actor: a, remove_tag: State.Off}, expect: {a: {attributes: {Count: 1}}}}
      - {at: 3.5, expect: {a: {attributes: {Count: 2}}}}
  - name: filters, when and magnitudes use the parent's roles, and the follow-up swaps them
    spawn: {a: Plain, b: Fiery}
    timeline:
      - at: 0
        do: [{actor: b, grant: Hear}, {actor: a, apply: Roles, source: b}]
        expect: {b: {attributes: {Count: 1, Out: 1003.6}, events: [Event.Told]}, a: {events: []}}
      - {at: 0.25, expect: {b: {attributes: {Health: 10706}}, a: {attributes: {Count: 100}}}}
  - name: on_expire's filters read tags as at application, and when reads them after its removal
    spawn: {a: Plain}
    timeline:
      - at: 0
        do:
          - {actor: a, add_tag: State.Wet}
          - {actor: a, apply: Late}
          - {actor: a, remove_tag: State.Wet}
      - {at: 1, expect: {a: {attributes: {Count: 1}}}}
  - name: on_expire gets the last execution's terms
    spawn: {a: Plain}
    timeline:
      - {at: 0, do: {actor: a, apply: Growing}}
      - {at: 3, expect: {a: {attributes: {Count: 3, Out: 2}}}}
  - name: a follow-up keeps the snapshots of its parent's application
    spawn: {a: Plain}
    timeline:
      - {at: 0, do: {actor: a, apply: Parent}, expect: {a: {attributes: {Power: 100, Out: 10}}}}
  - name: stacks come off each matching instance, and tags match granted tags too
    spawn: {a: Plain, b: Plain}
    timeline:
      - at: 0
        do:
          - {actor: a, apply: Pile}
          - {actor: a, apply: Pile}
          - {actor: a, apply: Pile}
          - {actor: a, apply: Pile, source: b}
          - {actor: a, apply: Pile, source: b}
          - {actor: a, apply: Glow}
      - at: 0.25
        do: {actor: a, remove: Pile, stacks: 1}
        expect: {a: {stacks: {Pile: 3}, cues: []}}
      - at: 0.5
        do: {actor: a, remove_tagged: Heap, stacks: 1}
        expect: {a: {stacks: {Pile: 1, Glow: 0}, cues: [{Cue.Pile: removed}]}}
  - name: revoke leaves a grant that an effect holds, and the cooldown continues
    spawn: {a: Plain}
    timeline:
      - at: 0
        do:
          - {actor: a, grant: Hum}
          - {actor: a, grant: Hum}
          - {actor: a, activate: Hum}
          - {actor: a, apply: Lend}
      - {at: 0.25, do: {actor: a, revoke: Hum}, expect: {a: {granted: [Listen, Hum], running: Hum}}}
      - {at: 1, expect: {a: {granted: Listen, running: []}}}
      - at: 1.25
        do: [{actor: a, grant: Hum}, {actor: a, activate: Hum}]
        expect: {a: {activations: [{Hum: cooldown}], cooldown: {Hum: 1.75}}}
      - at: 3
        do: [{actor: a, activate: Hum}, {actor: a, revoke: Hum}]
        expect: {a: {granted: Listen, running: []}}
  - name: under finish an ability stops being granted immediately, and can still be ended
    spawn: {a: Plain}
    timeline:
      - {at: 0, do: {actor: a, apply: LendToFinish}}
      - {at: 0.25, do: {actor: a, activate: Hum}}
      - at: 1
        do: {actor: a, activate: Hum}
        expect: {a: {granted: Listen, running: Hum, activations: [{Hum: not_granted}]}}
      - {at: 1.25, do: {actor: a, end: Hum}, expect: {a: {running: []}}}
  - name: a grant has its effect's level, and the older grant's level returns after it
    spawn: {a: Plain}
    timeline:
      - {at: 0, do: [{actor: a, grant: Show, level: 2}, {actor: a, apply: LendAtLevel, level: 5}]}
      - {at: 0.25, do: {actor: a, activate: Show}, expect: {a: {attributes: {Out: 5}}}}
      - {at: 1, do: {actor: a, activate: Show}, expect: {a: {attributes: {Out: 2}}}}
      - at: 2
        do: [{actor: a, grant: Show, level: -3}, {actor: a, activate: Show}]
        expect: {a: {attributes: {Out: 1}}}
  - name: an effect can be immune to its own kind
    spawn: {a: Plain}
    timeline:
      - at: 0
        do: [{actor: a, apply: Ward}, {actor: a, apply: Ward}]
        expect: {a: {refused: [{Ward: immune}], remaining: {Ward: .inf, Glow: 0}}}
  - name: a denied overflow runs its effects but removes and refreshes nothing
    spawn: {a: Plain}
    timeline:
      - {at: 0, do: [{actor: a, apply: Full}, {actor: a, apply: Glow}]}
      - at: 1
        do: {actor: a, apply: Full}
        expect:
          a:
            attributes: {Count: 101}
            stacks: {Glow: 1}
            remaining: {Full: 1}
            refused: [{Full: overflow}]
  - name: snapshots are taken before overflow
    spawn: {a: Plain}
    timeline:
      - at: 0
        do: [{actor: a, apply: Brim}, {actor: a, apply: Brim}]
        expect: {a: {attributes: {Power: 100, Health: 110}}}
  - name: one long step takes stacks off between the periods, and on_expire runs once
    dt: 10
    spawn: {a: Plain}
    timeline:
      - at: 0
        do: [{actor: a, apply: Fading}, {actor: a, apply: Fading}, {actor: a, apply: Fading}]
      - {at: 10, expect: {a: {attributes: {Count: 106}, stacks: {Fading: 0}}}}
  - name: a new stack takes over the filters and the caller values
    spawn: {a: Plain, b: Fiery}
    timeline:
      - at: 0
        do: {actor: a, apply: Filtered, source: b, values: {Amount: 4}}
        expect: {a: {attributes: {Out: 4}}}
      - at: 0.25
        do: {actor: a, apply: Filtered, values: {Amount: 5}}
        expect: {a: {attributes: {Out: 0}}}
      - at: 0.5
        do: {actor: a, apply: Filtered, source: b, values: {Amount: 6}}
        expect: {a: {attributes: {Out: 6}}}
