# Four classes with five abilities each. docs/balance.md finds the one that is too strong.
attribute_sets:
  Vitals:
    Health: {base: 1000, min: 0, max: MaxHealth}
    MaxHealth: 1000
    Energy: {base: 100, min: 0, max: 100}
  Combat:
    Power: 20
    Armor: 0
    Crit: 0.2
    Speed: {base: 5, min: 0}

actors:
  Warrior:
    attributes: {Health: 1200, MaxHealth: 1200, Armor: 31}
    abilities: [Execute, Hook, ShieldWall, Rend, Slash]
    effects: [Recovery]
    radius: 0.5
    priorities:
      - {ability: ShieldWall, when: source.Health < 500}
      - {ability: Hook, when: distance > 4}
      - {ability: Execute, when: target.Health < 0.3 * target.MaxHealth}
      - {ability: Rend, when: not target.has("State.Bleeding")}
      - {ability: Slash}

  Mage:
    attributes: {Health: 900, MaxHealth: 900, Power: 23}
    abilities: [FrostNova, Meditate, Fireball, Ignite, Frostbolt]
    effects: [Recovery]
    radius: 0.5
    priorities:
      - {ability: FrostNova, when: distance < 4}
      - {ability: Meditate, when: source.Energy < 25}
      - {ability: Fireball}
      - {ability: Ignite}
      - {ability: Frostbolt}

  Rogue:
    attributes: {Crit: 0.35, Speed: 6}
    abilities: [Evade, Gouge, Eviscerate, Envenom, Stab]
    effects: [Recovery]
    radius: 0.5
    priorities:
      - {ability: Evade, when: source.Health < 450}
      - {ability: Gouge}
      - {ability: Eviscerate}
      - {ability: Envenom}
      - {ability: Stab}

  Cleric:
    attributes: {Armor: 7}
    abilities: [Mend, Renew, Judgement, HolyFire, Smite]
    effects: [Recovery]
    radius: 0.5
    priorities:
      - {ability: Mend, when: source.Health < 400, target: self}
      - {ability: Renew, when: source.Health < 800, target: self}
      - {ability: Judgement}
      - {ability: HolyFire}
      - {ability: Smite}
