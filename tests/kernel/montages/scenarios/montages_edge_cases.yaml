# Edge cases of montages and root motion.
attribute_sets:
  Stats: {Count: 0}
actors:
  Player: {abilities: [Opener, Side, Parts, Marked, Travel, Fade, Gaps, Ender, Swift, Turn]}
montages:
  Opener:
    clips: [{length: 1}]
    notifies: [{name: Zero, at: 0}, {name: Late, at: 0.2}, {name: Last, at: 1}]
    notify_states: [{name: Open, from: 0, to: 1}]
  Side: {slot: Side, clips: [{length: 1}], notifies: [{name: Early, at: 0.1}]}
  Parts:
    clips: [{length: 3}]
    sections: [{name: A, at: 0}, {name: B, at: 1, next: B}, {name: C, at: 2}]
    notifies: [{name: Mid, at: 1.5}]
    notify_states: [{name: Span, from: 0.5, to: 2.5}, {name: Edge, from: 1, to: 2}]
  Marked:
    clips: [{length: 2}]
    sections: [{name: A, at: 0, next: end}, {name: B, at: 1}]
    notifies: [{name: OnMarker, at: 1}]
  Travel:
    clips:
      - {length: 1, root_motion: [[0, 5, 0, 5, 0], [1, 5, 0, 7, 0]]}
      - {length: 1, root_motion: [[0, 0, 0, 0, 0], [1, 4, 2, 0, 0]]}
    sections: [{name: A, at: 0}, {name: B, at: 1}]
  Turn:
    clips:
      - {length: 0.5, root_motion: [[0, 0, 0, 0, 0], [0.5, 0, 0, 0, 1.5707963267948966]]}
      - {length: 0.5, root_motion: [[0, 0, 0, 0, 0], [0.5, 0, 0, 2, 0]]}
  Fade: {blend_out: 0.5, clips: [{length: 1}], notifies: [{name: Half, at: 0.5}]}
  Gaps:
    clips: [{length: 1}]
    sections:
      - {name: Start, at: 0}
      - {name: A, at: 0}
      - {name: Skip, at: 0.5}
      - {name: B, at: 0.5}
      - {name: End, at: 1}
    notifies: [{name: Zero, at: 0}, {name: Half, at: 0.5}, {name: Last, at: 1}]
  Spaced: {clips: [{length: 0.5, start: 1}, {length: 0.25, start: 0}], rate: 2}
effects:
  Mark: {modifiers: {attribute: Count, add: 1}}
abilities:
  Opener:
    montages: Opener
    montage_events: {notify: Open, event: Event.Opened, end_event: Event.Closed}
    montage_ended_event: Event.Done
  Side: {montages: Side}
  Parts: {montages: Parts}
  Marked: {montages: Marked}
  Travel: {montages: Travel}
  Turn: {montages: Turn}
  Fade: {montages: Fade}
  Gaps: {montages: Gaps}
  Swift: {montages: Spaced}
  Ender: {montages: Parts, waits: {montage_done: true, do: [{apply: Mark}, end]}}
scenarios:
  - name: started and notifies at 0 come with the activation, and then montages go oldest first
    spawn: {a: Player}
    timeline:
      - at: 0
        do: [{actor: a, activate: Opener}, {actor: a, activate: Side}]
        expect:
          a:
            montage_events:
              - {started: Opener}
              - {notify_begin: Open}
              - {notify: Zero}
              - {started: Side}
            events: Event.Opened
            montage: {name: Side}
      - {at: 0.25, expect: {a: {montage_events: [{notify: Late}, {notify: Early}]}}}
      - at: 1
        expect:
          a:
            montage_events:
              [{notify_end: Open}, {notify: Last}, {blending_out: Opener}, {ended: Opener}, {blending_out: Side}, {ended: Side}]
            events: [Event.Closed, Event.Done]
  - name: a replaced montage closes before its replacement starts
    spawn: {a: Player}
    timeline:
      - {at: 0, do: {actor: a, activate: Opener}}
      - at: 0.25
        do: {actor: a, activate: Parts}
        expect:
          a:
            montage_events:
              - {notify_end: Open}
              - {blending_out: Opener}
              - {interrupted: Opener}
              - {started: Parts}
            events: Event.Closed
            montage: {position: 0}
  - name: a stop overrides a jump
    spawn: {a: Player}
    timeline:
      - {at: 0, do: {actor: a, activate: Parts}}
      - at: 0.25
        do: [{actor: a, montage: {stop: true}}, {actor: a, montage: {jump: C}}]
        expect: {a: {montage_events: [{blending_out: Parts}, {interrupted: Parts}]}}
  - name: the last jump wins, and the frame's full advance follows
    spawn: {a: Player}
    timeline:
      - {at: 0, do: {actor: a, activate: Parts}}
      - at: 0.25
        do: [{actor: a, montage: {jump: B}}, {actor: a, montage: {jump: C}}]
        expect:
          a:
            montage: {section: C, position: 2.25}
            montage_events: [{section_changed: C}, {notify_begin: Span}]
  - name: setting the position names only another section, and a jump names any
    spawn: {a: Player}
    timeline:
      - {at: 0, do: {actor: a, activate: Parts}}
      - at: 0.25
        do: {actor: a, montage: {position: 0.1}}
        expect: {a: {montage_events: [], montage: {position: 0.35}}}
      - at: 0.5
        do: {actor: a, montage: {jump: A}}
        expect: {a: {montage_events: [{section_changed: A}]}}
      - at: 0.75
        do: {actor: a, montage: {position: 1.5}}
        expect:
          a:
            montage_events:
              - {section_changed: B}
              - {notify_begin: Span}
              - {notify_begin: Edge}
              - {notify: Mid}
  - name: a state that holds both sides of a section boundary stays open
    spawn: {a: Player}
    timeline:
      - {at: 0, do: {actor: a, activate: Parts}}
      - {at: 1, expect: {a: {montage_events: [{section_changed: B}, {notify_begin: Edge}]}}}
      - {at: 2, expect: {a: {montage_events: [{section_changed: B}], montage: {position: 1}}}}
      - at: 2.25
        do: {actor: a, montage: {jump: C}}
        expect: {a: {montage_events: [{section_changed: C}, {notify_end: Edge}]}}
  - name: a jump is executed while paused
    spawn: {a: Player}
    timeline:
      - {at: 0, do: {actor: a, activate: Parts}}
      - at: 0.25
        do: [{actor: a, montage: {paused: true}}, {actor: a, montage: {jump: C}}]
        expect: {a: {montage: {position: 2}}}
  - name: a notify on a marker belongs to the section that starts there
    spawn: {a: Player}
    timeline:
      - {at: 0, do: {actor: a, activate: Marked}}
      - {at: 1, expect: {a: {montage_events: [{blending_out: Marked}, {ended: Marked}]}}}
  - name: blending out follows a notify of its instant, and comes once
    spawn: {a: Player}
    timeline:
      - {at: 0, do: {actor: a, activate: Fade}}
      - {at: 0.5, expect: {a: {montage_events: [{notify: Half}, {blending_out: Fade}]}}}
      - at: 0.75
        do: {actor: a, montage: {stop: true}}
        expect: {a: {montage_events: [{interrupted: Fade}]}}
  - name: montage_done holds for an interruption too
    spawn: {a: Player}
    timeline:
      - {at: 0, do: {actor: a, activate: Ender}}
      - at: 0.5
        do: {actor: a, activate: Fade}
        expect: {a: {attributes: {Count: 1}, running: [], montage: {name: Fade}}}
      - {at: 0.75, expect: {a: {montage: {name: Fade, position: 0.25}}}}
  - name: the last end of the clips is the length
    spawn: {a: Player}
    timeline:
      - {at: 0, do: {actor: a, activate: Swift}}
      - {at: 0.5, expect: {a: {montage: {position: 1}}}}
      - {at: 0.75, expect: {a: {montage: {name: null}}}}
  - name: play passes straight through sections of no length, and their notifies fire once
    dt: 0.5
    spawn: {a: Player}
    timeline:
      - at: 0
        do: {actor: a, activate: Gaps}
        expect: {a: {montage_events: [{started: Gaps}, {section_changed: A}, {notify: Zero}]}}
      - at: 0.5
        expect:
          a: {montage_events: [{section_changed: Skip}, {section_changed: B}, {notify: Half}]}
      - at: 1
        expect:
          a:
            montage_events:
              - {section_changed: End}
              - {notify: Last}
              - {blending_out: Gaps}
              - {ended: Gaps}
  - name: a jump to an empty last section ends the montage, as does a loop of empty sections
    spawn: {a: Player, b: Player}
    timeline:
      - {at: 0, do: [{actor: a, activate: Gaps}, {actor: b, activate: Gaps}]}
      - at: 0.25
        do:
          - {actor: a, montage: {jump: End}}
          - {actor: b, montage: {link: {section: Skip, next: Skip}}}
        expect: {a: {montage_events: [{section_changed: End}, {blending_out: Gaps}, {ended: Gaps}]}}
      - {at: 0.5, expect: {b: {montage: {name: null}}}}
  - name: root motion keys are local to their clip, and it is active in the first, paused and last frames
    dt: 0.75
    spawn: {a: Player}
    timeline:
      - at: 0
        do: {actor: a, activate: Travel}
        expect: {a: {root_motion: {delta: [0, 0, 0], active: true}}}
      - {at: 0.75, expect: {a: {root_motion: {delta: [0, 0, 1.5]}}}}
      - {at: 1.5, expect: {a: {root_motion: {delta: [2, 1, 0.5]}}}}
      - at: 2.25
        do: {actor: a, montage: {paused: true}}
        expect: {a: {root_motion: {delta: [0, 0, 0], active: true}}}
      - at: 3
        do: {actor: a, montage: {paused: false}}
        expect: {a: {root_motion: {delta: [2, 1, 0], active: true}, position: [0, 0]}}
      - {at: 3.75, expect: {a: {root_motion: {delta: [0, 0, 0], active: false}}}}
  - name: a jump adds no root motion
    spawn: {a: Player}
    timeline:
      - {at: 0, do: {actor: a, activate: Travel}}
      - at: 0.25
        do: {actor: a, montage: {jump: B}}
        expect: {a: {root_motion: {delta: [1, 0.5, 0]}}}
  - name: delta is in the actor's space at the frame's start
    dt: 1
    apply_root_motion: true
    spawn: {a: Player}
    timeline:
      - {at: 0, do: {actor: a, activate: Turn}}
      - at: 1
        expect: {a: {root_motion: {delta: [2, 0, 0], delta_yaw: 1.5707963}, position: [2, 0]}}
