tags: [State.Stealth, Secret.Role.Traitor, Orders.Attack]

attribute_sets:
  Vitals: {Health: 100, Mana: 50, Gold: 0}

actors:
  Hero: {team: 1, abilities: [Strike, Shout, Meditate, Rest]}
  Grunt: {team: 2}

effects:
  Wound: {modifiers: [{attribute: Health, add: -caller.Charge}]}
  Noise: {modifiers: [{attribute: Mana, add: -1}], cues: [Cue.Shout]}
  Silence: {duration: 60, grant_tags: [State.Silenced]}
  Blessing: {duration: 60, grant_tags: [Buff.Blessed], cues: [Cue.Blessing]}
  Mark: {duration: 60}
  Gamble: {modifiers: [{attribute: Gold, add: random()}]}

abilities:
  Strike: {delivery: {shape: target, effects: [Wound]}}
  Shout: {cooldown: 30, self_effects: [Noise], blocked_by: State.Silenced}
  Meditate: {}
  Rest: {cooldown: 30}
