abilities:
  # Each swing opens a window. A press, or a held button, jumps from there to the next swing.
  Strike:
    input: strike
    cancelled_by: State.Dead
    montages: [Combo]
    montage_events: [{notify: Cut, event: Event.Cut}, {notify: Slam, event: Event.Slam}]
    delivery: {shape: arc, radius: 7 * source.Reach, angle: 170, effects: [Cut]}
    waits:
      - {event: Event.Cut, repeat: true, do: deliver}
      - {event: Event.Slam, repeat: true, do: [Quake, Momentum]}
      - {input_pressed: true, buffer: 0.3, require: Next.Backhand, repeat: true, do: {jump: Backhand}}
      - {input_pressed: true, buffer: 0.3, require: Next.Slam, repeat: true, do: {jump: Slam}}
      - {input_pressed: true, buffer: 0.3, require: Next.Forehand, repeat: true, do: {jump: Forehand}}
      - {input_held: 0.01, require: Next.Backhand, repeat: true, do: {jump: Backhand}}
      - {input_held: 0.01, require: Next.Slam, repeat: true, do: {jump: Slam}}
      - {input_held: 0.01, require: Next.Forehand, repeat: true, do: {jump: Forehand}}
      - {montage_done: true, do: end}

  Bolts:
    cost: {Mana: 20}
    cooldown: 3
    blocked_by: State.Dead
    self_effects: [Barrage]
  Bolt:
    require: State.Barrage
    cooldown: 0.1 / source.Haste
    delivery:
      {shape: projectile, homing: true, speed: 42, range: 30, radius: 0.45, pierce: 200, effects: [Burn]}

  Nova:
    cost: {Mana: 35}
    cooldown: 6
    blocked_by: State.Dead
    self_effects: [Blast]

  Overcharge:
    cost: {Mana: 30}
    cooldown: 12
    cancelled_by: State.Dead
    while_active: [Overcharged]
    waits: [{delay: 4, do: end}]

  Dash:
    cooldown: {duration: 2, charges: 2}
    cancelled_by: State.Dead
    montages: [Dash]
    delivery: {shape: area, radius: 1.8, effects: [Burn]}
    waits:
      - {delay: 0.03, repeat: true, do: deliver}
      - {montage_done: true, do: end}

  Rise:
    triggers: [{tag_added: State.Dead}]
    # It starts with a swing, so that a held button continues the combo.
    waits: [{delay: 3, do: [Revival, Grace, Blast, Quake, {activate: Strike}, end]}]

  Bite:
    cooldown: 0.8
    require_target: {none: [State.Immune, State.Dead]}
    delivery: {shape: target, range: 1, effects: [Wound]}

montages:
  Combo:
    slot: Arms
    rate: source.Haste
    clips:
      - {name: forehand, length: 0.4}
      - {name: backhand, length: 0.4}
      - {name: slam, length: 0.6}
    sections:
      - {name: Forehand, at: 0, next: end}
      - {name: Backhand, at: 0.4, next: end}
      - {name: Slam, at: 0.8, next: end}
    notifies: [{name: Cut, at: 0.08}, {name: Cut, at: 0.48}, {name: Slam, at: 1}]
    notify_states:
      - {name: Window, from: 0.24, to: 0.4, grant_tags: [Next.Backhand]}
      - {name: Window, from: 0.64, to: 0.8, grant_tags: [Next.Slam]}
      - {name: Window, from: 1.25, to: 1.4, grant_tags: [Next.Forehand]}
  Dash:
    slot: Legs
    clips:
      - name: dash
        length: 0.3
        root_motion: [[0, 0, 0, 0, 0], [0.2, 0, 0, 12, 0], [0.3, 0, 0, 14, 0]]
    notify_states: [{name: Untouchable, from: 0, to: 0.3, grant_tags: [State.Immune]}]
