encounters:
  3m:
    teams:
      Allies:
        - {actor: Marine, count: 3, position: [8, 16], scatter: 2}
      Enemies:
        - {actor: Marine, count: 3, position: [24, 16], scatter: 2}
    <<: &rules
      dt: 0.0625
      time_limit: 50.5
      rethink: 60  # a scripted unit keeps its target until that dies
      bounds: [[0, 0], [32, 32]]
      tactics:
        Marine: {move: {range: 4.625}}
        Stalker: {move: {range: 5.375}}
        Zealot: {move: {range: 1.5}}
      agents:
        frames: 8
        movement: compass
        foe: none
        others: 30
        sight: source.Sight
        mask: targets
        reward: {enemies: -source.Health / source.MaxHealth, win: 1, loss: 0}
        observe:
          others:
            health: &health source.Health / source.MaxHealth
            x: offset_x
            z: offset_z
            move_x: move_x
            move_z: move_z
            target: target_rank
            # All attacks share one cooldown tag, so this reads the cooldown of any unit.
            cooldown: &cooldown min(source.cooldown("MarineAttack") / source.Cooldown, 1)
            marine: is_kind(Marine)
            marauder: is_kind(Marauder)
            stalker: is_kind(Stalker)
            zealot: is_kind(Zealot)
            zergling: is_kind(Zergling)
            hydralisk: is_kind(Hydralisk)
          own:
            health: *health
            x: position_x
            z: position_z
            cooldown: *cooldown
            marine: is_kind(Marine)
            marauder: is_kind(Marauder)
            stalker: is_kind(Stalker)
            zealot: is_kind(Zealot)
            zergling: is_kind(Zergling)
            hydralisk: is_kind(Hydralisk)
          state:
            health: *health
            x: position_x
            z: position_z
            cooldown: source.cooldown("MarineAttack")
            marine: is_kind(Marine)
            marauder: is_kind(Marauder)
            stalker: is_kind(Stalker)
            zealot: is_kind(Zealot)
            zergling: is_kind(Zergling)
            hydralisk: is_kind(Hydralisk)
            team: team
            unit_type: source.UnitType

  2s3z:
    <<: *rules
    teams:
      Allies:
        - {actor: Stalker, count: 2, position: [8, 16], scatter: 2}
        - {actor: Zealot, count: 3, position: [8, 16], scatter: 2}
      Enemies:
        - {actor: Stalker, count: 2, position: [24, 16], scatter: 2}
        - {actor: Zealot, count: 3, position: [24, 16], scatter: 2}

  5m_vs_6m:
    <<: *rules
    teams:
      Allies:
        - {actor: Marine, count: 5, position: [8, 16], scatter: 2}
      Enemies:
        - {actor: Marine, count: 6, position: [24, 16], scatter: 2}

  10m_vs_11m:
    <<: *rules
    teams:
      Allies:
        - {actor: Marine, count: 10, position: [8, 16], scatter: 2}
      Enemies:
        - {actor: Marine, count: 11, position: [24, 16], scatter: 2}

  27m_vs_30m:
    <<: *rules
    teams:
      Allies:
        - {actor: Marine, count: 27, position: [8, 16], scatter: 2}
      Enemies:
        - {actor: Marine, count: 30, position: [24, 16], scatter: 2}
