# yaml-language-server: $schema=.schema.json

abilities:
  Firebolt:
    cost: {Mana: 20}
    cooldown: 2
    delivery: {shape: target, range: 12, effects: [Damage, Burn]}
  Stab:
    cooldown: 2
    delivery: {shape: target, range: 2, effects: [Damage]}

effects:
  Damage:                        # no duration: it executes once
    modifiers:
      - attribute: Health
        add: -source.Power * 100 / (100 + target.Armor)
  Burn:                          # a duration and a period: it executes every period
    duration: 2
    period: 0.5
    modifiers: [{attribute: Health, add: -1}]
    grant_tags: [State.Burning]
  ManaRegen:
    duration: infinite
    period: 1
    modifiers: [{attribute: Mana, add: 5}]
