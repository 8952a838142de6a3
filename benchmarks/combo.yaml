# A three-hit combo that never pauses: each swing's end starts the next.
attribute_sets:
  Stats: {Swings: 0}
actors:
  Dancer: {abilities: [Combo]}
effects:
  Swing: {modifiers: [{attribute: Swings, add: 1}]}
  Poise: {duration: 0.2, grant_tags: [State.Poised]}
montages:
  Combo:
    blend_out: 0.1
    clips:
      - {name: first, length: 0.5, root_motion: [[0, 0, 0, 0, 0], [0.5, 0, 0, 0.4, 0]]}
      - {name: second, length: 0.5, root_motion: [[0, 0, 0, 0, 0], [0.5, 0.1, 0, 0.5, 0.3]]}
      - {name: third, length: 0.75, root_motion: [[0, 0, 0, 0, 0], [0.75, 0, 0, 1.2, -0.3]]}
    sections: [{name: First, at: 0}, {name: Second, at: 0.5}, {name: Third, at: 1}]
    notifies: [{name: Hit, at: 0.2}, {name: Hit, at: 0.7}, {name: Hit, at: 1.3}]
    notify_states: [{name: Window, from: 1.1, to: 1.5}]
abilities:
  Combo:
    triggers: [{event: Event.Done}]
    montages: [Combo]
    montage_events: [{notify: Hit, event: Event.Hit}, {notify: Window, event: Event.Open}]
    montage_ended_event: Event.Done
    waits:
      - {event: Event.Hit, do: {apply: Swing}, repeat: true}
      - {event: Event.Open, do: {apply: Poise}}
      - {event: Event.Done, do: end}
