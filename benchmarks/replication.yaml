attribute_sets:
  Vitals:
    Health: {base: 1000, min: 0}
    Mana: {base: 1000, min: 0}

actors:
  Hero:
    team: 1
    radius: 0.5
    movement: {speed: 6}
    abilities: [Bolt]
    casters: [{ability: Bolt, input: fire}]
  Grunt: {team: 2, radius: 0.5, movement: {speed: 3}}

effects:
  Hurt:
    modifiers: [{attribute: Health, add: -1 - 4 * random()}]
    cues: [Cue.Hurt]
  Burn:
    duration: 2
    period: 0.5
    modifiers: [{attribute: Health, add: -1}]
    cues: [Cue.Burn]

abilities:
  Bolt:
    cost: {Mana: 1}
    cooldown: 0.5
    delivery: {shape: projectile, speed: 20, range: 15, radius: 0.5, effects: [Hurt, Burn]}
