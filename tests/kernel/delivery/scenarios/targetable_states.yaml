attribute_sets: {S: {Health: 100, Hits: 0}}
states:
  State.Stealth: {untargetable: true}
  State.Dead: {when: target.Health <= 0, untargetable: true}
effects:
  Hit: {modifiers: {attribute: Hits, add: 1}}
abilities:
  Raise: {require_target: State.Dead, delivery: {effects: Hit}}
  RaiseByFilter: {delivery: {hit_required_tags: State.Dead, effects: Hit}}
  RaiseByAction: {require_target: [State.Dead], on_activate: {deliver: {effects: Hit}}}
  RaiseAny: {require_target: {any: [State.Marked, State.Dead, State.Stealth]}, delivery: {effects: Hit}}
  RaiseAll: {delivery: {shape: area, radius: 9, affects: all, hit_required_tags: State.Dead, effects: Hit}}
  Bolt: {delivery: {shape: projectile, speed: 40, range: 9, affects: all, hit_required_tags: State.Dead, effects: Hit}}
  Explode: {require_target: State.Dead, delivery: {shape: area, center: target, radius: 9, affects: all, effects: Hit}}
  Strike: {require_target: State, delivery: {effects: Hit}}
  Spare: {require_target: {any: [State.Marked, {none: State.Dead}]}, delivery: {effects: Hit}}
actors:
  Priest: {abilities: [Raise, RaiseByFilter, RaiseByAction, RaiseAny, RaiseAll, Bolt, Explode, Strike, Spare]}
  AutoPriest: {abilities: RaiseByFilter, casters: {ability: RaiseByFilter, every: 1, target: nearest}}
  Living: {}
  Corpse: {attributes: {Health: 0}, tags: State.Marked}
  HiddenCorpse: {attributes: {Health: 0}, tags: State.Stealth}

scenarios:
  - name: a query that names an untargetable state targets an actor in it
    spawn: &spawn
      priest: Priest
      living: {actor: Living, position: [0, 1]}
      hidden: {actor: HiddenCorpse, position: [0, 2]}
      corpse: {actor: Corpse, position: [0, 3]}
    timeline:
      - at: 0
        do:
          - {actor: priest, activate: Raise, target: corpse}
          - {actor: priest, activate: RaiseByFilter, target: corpse}
          - {actor: priest, activate: RaiseByAction, target: corpse}
          - {actor: priest, activate: RaiseAny, target: corpse}
      - {at: 0.5, expect: {corpse: {attributes: {Hits: 4}}}}
  - name: a second untargetable state hides the actor unless the query names it too
    spawn: *spawn
    timeline:
      - at: 0
        do:
          - {actor: priest, activate: Raise, target: hidden}
          - {actor: priest, activate: RaiseAny, target: hidden}
        expect:
          priest: {activations: [{Raise: target}, {RaiseAny: activated}]}
          hidden: {attributes: {Hits: 1}}
  - name: a parent tag or a negated tag does not name the state
    spawn: *spawn
    timeline:
      - at: 0
        do:
          - {actor: priest, activate: Strike, target: corpse}
          - {actor: priest, activate: Spare, target: corpse}
        expect: {priest: {activations: [{Strike: target}, {Spare: target}]}}
  - name: an area and a projectile hit only the actors in the required state
    spawn: *spawn
    timeline:
      - {at: 0, do: [{actor: priest, activate: RaiseAll}, {actor: priest, activate: Bolt, target: corpse}]}
      - at: 1
        expect:
          corpse: {attributes: {Hits: 2}}
          hidden: {attributes: {Hits: 0}}
          living: {attributes: {Hits: 0}}
  - name: an area around a required corpse hits no corpse
    spawn: *spawn
    timeline:
      - at: 0
        do: {actor: priest, activate: Explode, target: corpse}
        expect: {corpse: {attributes: {Hits: 0}}, living: {attributes: {Hits: 1}}}
  - name: a caster selects the nearest actor in the required state
    spawn: {<<: *spawn, priest: AutoPriest}
    timeline:
      - {at: 1.5, expect: {corpse: {attributes: {Hits: 1}}, hidden: {attributes: {Hits: 0}}}}
