attribute_sets:
  Defences: {Exposure: 1}

actors:
  Boss: {attributes: {Health: 100000000}, radius: 3}

effects:
  Exposed: {duration: 10, modifiers: {attribute: Exposure, multiply: 1.5}}

encounters:
  Raid:
    teams:
      Raid: {actor: Mage, effects: Robe}
      Enemy: Boss
    time_limit: 240
    time_variation: 48
    events:
      - {who: Enemy.Boss, at: 20, every: 40, do: {apply: Exposed}}
    variants:
      Frost: {opener: [], priorities: [{ability: Evocate, when: source.Mana < 200}, {ability: Frostbolt}]}
      Fire: {priorities: [{ability: Evocate, when: source.Mana < 200}, {ability: Pyroblast}]}
      Scholar: {bonuses: {Intellect: 150}}
    slots:
      Weapon: [Staff, Wand, Orb]
      Ring:
        Ruby: {bonuses: {Power: 25}}
        Opal: {bonuses: {Haste: 40}}
        Pearl: {bonuses: {Intellect: 50}}
      Flask:
        Might: {bonuses: {Power: 15}}
        Speed: {bonuses: {Haste: 70}}
