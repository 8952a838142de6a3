# What the duel's abilities cost and do. When they do it is in abilities.py.
attribute_sets:
  Duellist:
    Health: {base: 150, min: 0, max: 150}
    Mana: {base: 60, min: 0, max: 60}
    Speed: 4.5

states:
  State.Dead: {when: target.Health <= 0, untargetable: true}

actors:
  Duellist:
    radius: 0.5
    abilities: [Slash, Fireball, Meteor, Parry, Dash]
    effects: [Focus]

calculations:
  Wound:
    let:
      crit: random() < 0.15 or target.has("State.Stunned")
      damage: caller.Damage * (2 if crit else 1)
    modifiers: [{attribute: Health, add: -damage}]

effects:
  Focus: {duration: infinite, period: 0.25, modifiers: [{attribute: Mana, add: 1}]}
  Cut: {tags: [Attack.Blade], calculation: Wound, cues: [Cue.Damage.Blade]}
  Scorch: {tags: [Attack.Fire], calculation: Wound, cues: [Cue.Damage.Fire]}
  Burn:
    tags: [Shown]
    duration: 3
    period: 0.5
    modifiers: [{attribute: Health, add: -stacks}]
    stacking: {by: target, limit: 3}
    cues: [Cue.Damage.Burn]
  Stun:
    tags: [Shown]
    duration: 1.2
    grant_tags: [State.Stunned]
    modifiers: [{attribute: Speed, override: 0}]
  Heavy: {duration: infinite, modifiers: [{attribute: Speed, compound: 0.45}]}
  Guard:
    duration: infinite
    grant_tags: [State.Guarding]
    reactions:
      - {incoming: Attack, block: true, do: {send: Event.Blocked}}
  Parried: {cues: [Cue.Parried]}

abilities:
  Slash:
    tags: [Ability.Attack]
    input: slash
    cooldown: 0.5
    while_active: [Heavy]
    cancelled_by: [State.Stunned, State.Dead]
    montages: [Forehand]
    delivery: {shape: arc, radius: 1.7, angle: 130, effects: [Cut]}
  Fireball:
    tags: [Ability.Attack]
    input: fire
    cost: {Mana: 15}
    cooldown: 1.5
    while_active: [Heavy]
    cancelled_by: [State.Stunned, State.Dead]
    delivery: {shape: projectile, speed: 13, range: 22, radius: 0.3, effects: [Scorch, Burn]}
  Meteor:
    cost: {Mana: 35}
    cooldown: 6
    cancelled_by: [State.Stunned, State.Dead]
  Parry:
    cooldown: 2
    cancel_abilities: Ability.Attack
    block_abilities: Ability.Attack
    while_active: [Guard, Heavy]
    cancelled_by: [State.Stunned, State.Dead]
  Dash:
    cooldown: {duration: 2.5, charges: 2}
    cancelled_by: [State.Stunned, State.Dead]

montages:
  Forehand:
    clips: [{name: forehand, length: 0.5}]
    notifies: [{name: Hit, at: 0.25}]
  Backhand:
    clips: [{name: backhand, length: 0.5}]
    notifies: [{name: Hit, at: 0.25}]
  Charge:
    clips: [{name: charge, length: 1}]
    sections: [{name: Hold, at: 0, next: Hold}]
  Guard:
    clips: [{name: guard, length: 0.5}]

scenarios:
  - name: a guard blocks a cut, and a stunned duellist takes double
    spawn: {knight: Duellist, rival: Duellist}
    timeline:
      - at: 0
        do:
          - {actor: knight, apply: Guard}
          - {actor: knight, apply: Cut, source: rival, values: {Damage: 8}}
          - {actor: rival, apply: Stun}
          - {actor: rival, apply: Cut, source: knight, values: {Damage: 8}}
        expect:
          knight: {attributes: {Health: 150}, events: [Event.Blocked]}
          rival: {attributes: {Health: 134}}
