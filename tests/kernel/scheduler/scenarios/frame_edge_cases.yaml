# The order of the frame, messages between actors, the limits on chains, and despawned actors.
attribute_sets:
  Stats: {Health: 100, Power: 10, Count: 0, Log: 0}
actors:
  Plain: {abilities: [Zap, Note, Echo, Spray]}
  Timed: {abilities: [Note, Echo, Tick], casters: {ability: Tick, every: 0.5}}
effects:
  # Appends a digit, so that Log shows the order of executions.
  Write: {modifiers: {attribute: Log, override: target.Log * 10 + caller.Digit}}
  Mark: {modifiers: {attribute: Count, add: 1}}
  Boost: {modifiers: {attribute: Power, add: 5}}
  Hit: {modifiers: {attribute: Health, add: -source.Power}}
  Bleed: {duration: 2, period: 1, modifiers: {attribute: Health, add: -source.Power}}
  Outer:
    conditional: [{effect: Inner}, {effect: Write, values: {Digit: 3}}]
  Inner:
    conditional: [{effect: Write, values: {Digit: 1}}, {effect: Write, values: {Digit: 2}}]
  Reply: {conditional: {effect: Write, to: source}}
  Endless: {modifiers: {attribute: Count, add: 1}, conditional: Endless}
  Rally: {modifiers: {attribute: Count, add: 1}, conditional: {effect: Rally, to: source}}
  Fork: {modifiers: {attribute: Count, add: 1}, conditional: [Fork, Fork]}
  Pulse: {duration: 1, period: 1, on_execute: Endless}
  Fuse: {duration: 1, on_expire: {effect: Mark, to: source}}
  Picky: {require_source: Rank.High, modifiers: {attribute: Count, add: 1}}
  Haunt: {duration: 0.5, grant_tags: State.Haunted}
abilities:
  Zap: {delivery: {effects: Write}}
  Spray: {delivery: {shape: area, radius: 5, effects: Hit}}
  Note: {blocked_by: State.Haunted}
  Echo: {triggers: {event: Event.Ping}}
  Tick: {}
scenarios:
  - name: what an actor does to itself happens depth first
    spawn: {a: Plain}
    timeline:
      - {at: 0, do: {actor: a, apply: Outer}, expect: {a: {attributes: {Log: 123}}}}
  - name: messages arrive after the stage's requests, in the senders' spawn order
    runtime: batch
    spawn: {a: Plain, b: Plain, c: Plain}
    timeline:
      - at: 0
        do:
          - {actor: c, apply: Reply, source: a, values: {Digit: 3}}
          - {actor: b, apply: Reply, source: a, values: {Digit: 2}}
          - {actor: a, apply: Write, values: {Digit: 1}}
        expect: {a: {attributes: {Log: 123}}}
  - name: the game's effects go before hits, and hits by their owners' spawn and then by firing
    runtime: batch
    spawn: {a: Plain, b: Plain, c: Plain}
    timeline:
      - at: 0
        do:
          - {actor: b, activate: Zap, target: c, values: {Digit: 4}}
          - {actor: a, activate: Zap, target: c, values: {Digit: 2}}
          - {actor: a, activate: Zap, target: c, values: {Digit: 3}}
          - {actor: c, apply: Write, values: {Digit: 1}}
        expect: {c: {attributes: {Log: 1234}}}
  - name: activations go by last frame's triggers, then the game's, then casters'
    runtime: batch
    spawn: {a: Timed}
    timeline:
      - {at: 0.25, do: {actor: a, send: Event.Ping}}
      - at: 0.5
        do: {actor: a, activate: Note}
        expect: {a: {activations: [{Echo: activated}, {Note: activated}, {Tick: activated}]}}
  - name: expiry comes before abilities, and abilities before effects
    spawn: {a: Plain}
    timeline:
      - at: 0
        do: [{actor: a, apply: Haunt}, {actor: a, activate: Note}]
        expect: {a: {activations: [{Note: activated}]}}
      - {at: 0.25, do: {actor: a, activate: Note}, expect: {a: {activations: [{Note: blocked}]}}}
      - {at: 0.5, do: {actor: a, activate: Note}, expect: {a: {activations: [{Note: activated}]}}}
  - name: a source's attributes and tags are read as the stage began
    runtime: batch
    spawn: {a: Plain, b: Plain}
    timeline:
      - at: 0
        do:
          - {actor: a, apply: Boost}
          - {actor: a, add_tag: Rank.High}
          - {actor: b, apply: Hit, source: a}
          - {actor: b, apply: Picky, source: a}
        expect: {b: {attributes: {Health: 90, Count: 0}, refused: [{Picky: requirements}]}}
  - name: a message sent by an expiry arrives in the same frame
    spawn: {a: Plain, b: Plain}
    timeline:
      - {at: 0, do: {actor: b, apply: Fuse, source: a}}
      - {at: 1, expect: {a: {attributes: {Count: 1}}, b: {attributes: {Count: 0}}}}
  - name: follow-ups run to a depth of 16, across actors too
    spawn: {a: Plain, b: Plain, c: Plain}
    timeline:
      - at: 0
        do: [{actor: a, apply: Endless}, {actor: b, apply: Rally, source: c}]
        expect:
          a: {attributes: {Count: 17}}
          b: {attributes: {Count: 9}}
          c: {attributes: {Count: 8}}
  - name: a period starts a new chain
    spawn: {a: Plain}
    timeline:
      - {at: 0, do: {actor: a, apply: Pulse}}
      - {at: 1, expect: {a: {attributes: {Count: 16}}}}
  - name: one chain has 4,096 follow-ups at most
    spawn: {a: Plain}
    timeline:
      - {at: 0, do: {actor: a, apply: Fork}, expect: {a: {attributes: {Count: 4097}}}}
  - name: requests for a despawned actor are refused as gone, and as a target it is absent
    spawn: {a: Plain, b: Plain}
    timeline:
      - at: 0
        do:
          - {actor: b, despawn: true}
          - {actor: b, apply: Mark}
          - {actor: b, activate: Note}
          - {actor: a, activate: Zap, target: b, values: {Digit: 1}}
        expect:
          b: {refused: [{Mark: gone}], activations: [{Note: gone}]}
          a: {activations: [{Zap: target}]}
  - name: a despawned source is read with its last attributes and tags
    spawn: {a: Plain, b: Plain}
    timeline:
      - at: 0
        do: [{actor: a, apply: Boost}, {actor: a, add_tag: Rank.High}]
      - at: 0.25
        do:
          - {actor: a, despawn: true}
          - {actor: b, apply: Bleed, source: a}
          - {actor: b, apply: Picky, source: a}
      - {at: 2.25, expect: {b: {attributes: {Health: 70, Count: 1}}}}
