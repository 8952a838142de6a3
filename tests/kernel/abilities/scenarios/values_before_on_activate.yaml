# on_activate runs "before any commit"; values are "computed at commit".
attribute_sets: {Stats: {Power: 1, Score: 0}}
effects:
  Empower: {modifiers: {attribute: Power, add: 1}}
  Record: {modifiers: {attribute: Score, add: caller.Amount}}
abilities: {Cast: {on_activate: Empower, values: {Amount: source.Power}, self_effects: Record}}
actors: {Unit: {abilities: Cast}}
scenarios:
  - name: values see what on_activate changed
    spawn: {hero: Unit}
    timeline:
      - {at: 0, do: [{actor: hero, activate: Cast}], expect: {hero: {attributes: {Score: 2}}}}
