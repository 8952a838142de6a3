attribute_sets:
  Vitals:
    Health: {base: 100, min: 0, max: MaxHealth}
    MaxHealth: 100
    Speed: 6

states:
  State.Dead: {when: target.Health <= 0, untargetable: true}
  State.Evading: {untargetable: true}

actors:
  Knight:
    team: 1
    radius: 0.45
    height: 1.9
    movement:
      speed: "0 if source.has('State.Busy') or source.has('State.Dead') else source.Speed"
      collide: true
    abilities: [Slash, Shards, Leap, Roll, Fall]
    casters:
      - {ability: Roll, held: roll}
      - {ability: Leap, held: leap}
      - {ability: Shards, held: shards, target: aim}
      - {ability: Slash, held: slash}

abilities:
  Slash:
    text: "{values.Damage} damage,\ntwice in a combo"
    tags: Attack
    input: slash
    owned_tags: State.Busy
    blocked_by: State.Busy
    cancelled_by: State.Dead
    values: {Damage: 14}
    montages: Slash
    montage_events: {notify: Hit, event: Event.Hit}
    # A low `height` keeps the sword from reaching a drake.
    delivery: {shape: arc, radius: 2.2, angle: 170, height: 0.2, effects: [Damage, Stagger]}
    waits:
      - {event: Event.Hit, repeat: true, do: [deliver, Swing]}
      - {input_pressed: true, buffer: 0.2, require: State.Combo, do: &combo {link: {section: First, next: Second}}}
      - {input_held: 0.2, require: State.Combo, do: *combo}
      - {montage_done: true, do: end}
  Shards:
    text: "{count} homing shards of\n{values.Damage}; hits drakes"
    tags: Attack
    cooldown: 1.5
    owned_tags: State.Busy
    blocked_by: State.Busy
    cancelled_by: State.Dead
    values: {Damage: 8}
    montages: Cast
    montage_events: {notify: Hit, event: Event.Hit}
    delivery:
      {shape: projectile, speed: 18, range: 18, radius: 0.2, count: 3, spread: 50, homing: true,
       height: 0.3, effects: Damage}
    waits:
      - {event: Event.Hit, do: deliver}
      - {montage_done: true, do: end}
  Leap:
    text: "{values.Damage} damage within {radius} m,\nand heals {effects.Rally.modifiers.Health}"
    cooldown: 5
    owned_tags: [State.Busy, State.Committed]
    blocked_by: State.Committed
    cancelled_by: State.Dead
    cancel_abilities: Attack
    values: {Damage: 30}
    montages: Leap
    montage_events: {notify: Hit, event: Event.Hit}
    delivery: {shape: area, radius: 3.5, effects: [Damage, Knockback]}
    waits:
      - {event: Event.Hit, do: [deliver, Rally]}
      - {montage_done: true, do: end}
  Roll:
    text: "Evades every attack;\nready in {cooldown} s"
    cooldown: 1
    owned_tags: [State.Busy, State.Committed]
    blocked_by: State.Committed
    cancelled_by: State.Dead
    cancel_abilities: Attack
    montages: Roll
    waits: {montage_done: true, do: end}
  Fall: {triggers: {tag_present: State.Dead}, montages: Fall, stay_active: true}

effects:
  Damage: {modifiers: {attribute: Health, add: -caller.Damage}, cues: Cue.Damage}
  Stagger: {duration: 0.15, push: {distance: 0.5}}
  Knockback: {duration: 0.3, push: {distance: 2.5}}
  Swing: {cues: Cue.Swing}
  Rally: {modifiers: {attribute: Health, add: 8}, cues: Cue.Impact.Leap}

montages:
  Slash:
    blend_in: 0.05
    blend_out: 0.12
    clips:
      - {file: ../models/knight.glb, animation: Forehand, root: root, root_motion: true}
      - {file: ../models/knight.glb, animation: Backhand, root: root, root_motion: true}
    sections: [{name: First, at: 0, next: end}, {name: Second, at: 0.4, next: end}]
    notifies: [{name: Hit, at: 0.14}, {name: Hit, at: 0.54}]
    notify_states: {name: Combo, from: 0.15, to: 0.4, grant_tags: State.Combo}
  Cast:
    clips: {file: ../models/knight.glb, animation: Cast}
    notifies: {name: Hit, at: 0.17}
  Leap:
    blend_out: 0.2
    clips: {file: ../models/knight.glb, animation: Leap, root: root, root_motion: true}
    notifies: {name: Hit, at: 0.7}
    # Nothing can interrupt the leap before its root motion has returned to the ground.
    notify_states: {name: Airborne, from: 0, to: 0.75, grant_tags: State.Evading}
  Roll:
    clips: {file: ../models/knight.glb, animation: Roll, root: root, root_motion: true}
    notify_states: {name: Tucked, from: 0, to: 0.45, grant_tags: State.Evading}
  Fall:
    clips: {file: ../models/knight.glb, animation: Fall}
    sections: [{name: Fall, at: 0}, {name: Lie, at: 0.7, next: Lie}]
