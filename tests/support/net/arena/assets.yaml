attribute_sets:
  Vitals:
    Health: {base: 1000, min: 0}
    Speed: 6

actors:
  Hero:
    team: 1
    radius: 0.5
    abilities: [Dash, Bolt, Zap, Shout, Hush, Summon, Cheat]
    casters: [{ability: Bolt, input: fire}]
  Grunt: {team: 2, radius: 0.5}

effects:
  Hurt:
    modifiers: [{attribute: Health, add: -1 - 4 * random()}]
    cues: [Cue.Hurt]
  Burn:
    duration: 1
    period: 0.25
    modifiers: [{attribute: Health, add: -1}]
    cues: [Cue.Burn]
  Noise:
    modifiers: [{attribute: Health, add: -1}]
    cues: [Cue.Shout]
  Silence: {duration: 2, grant_tags: [State.Silenced]}
  Cure: {modifiers: [{attribute: Health, add: 1000}]}

montages:
  Lunge:
    clips: [{name: Lunge, length: 0.5, root_motion: [[0, 0, 0, 0, 0], [0.5, 0, 0, 4, 0.5]]}]

abilities:
  Dash: {cooldown: 0.6, montages: [Lunge], blocked_by: State.Silenced}
  Bolt:
    cooldown: 0.3
    delivery: {shape: projectile, speed: 20, range: 15, radius: 0.5, effects: [Hurt, Burn]}
  Zap: {delivery: {shape: target, effects: [Hurt]}}
  Shout: {self_effects: [Noise], blocked_by: State.Silenced}
  Hush: {delivery: {shape: target, effects: [Silence]}}
  Summon: {cooldown: 1, on_activate: [{spawn: Grunt}]}
  Cheat: {self_effects: [Cure]}
