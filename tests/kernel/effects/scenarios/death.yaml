# State actions, locks, prevention, absorb pools, removal and maxima.
attribute_sets:
  Vitals:
    Health: {base: 100, min: 0, max: MaxHealth, on_max_change: fill}
    MaxHealth: 100
    Mana: {base: 100, min: 0, max: MaxMana, on_max_change: scale}
    MaxMana: 100
    Stamina: {base: 100, min: 0, max: MaxStamina}
    MaxStamina: 100
    Morale: {base: 70, min: 10, max: MaxMorale, on_max_change: shift}
    MaxMorale: 100
  Stats: {Power: 10, Armor: 0, Heat: 0, Charge: 0, Poise: 1, Phase: 1, Focus: 1, Count: 0, Log: 0, Experience: 0, Bounty: 25}
states:
  State.Dead:
    when: target.Health <= 0
    untargetable: true
    on_gain:
      - {effect: Reward, to: source_owner}
      - {deliver: {shape: area, radius: 2.5, affects: all, effects: Damage}, values: {Damage: 30}, when: target.has("Kind.Explosive")}
      - {spawn: Wolf, at: self, lifetime: 1.5, when: target.has("Kind.Rider")}
      - {effect: Append, values: {Digit: 9}, when: target.has("Kind.Logged")}
      - {despawn: true, when: target.has("Kind.Minion")}
  State.Warm: {when: target.Heat >= 10, on_gain: {effect: Append, values: {Digit: 1}}, on_loss: {effect: Append, values: {Digit: 3}}}
  State.Hot: {when: target.Heat >= 20, on_gain: {effect: Append, values: {Digit: 2}}, on_loss: {effect: Append, values: {Digit: 4}}}
  State.Charged: {when: target.Charge >= 1, on_gain: {effect: Record, values: {Value: 100 * source.Power + 10 * level + target.Armor}}}
  State.Cursed: {when: target.has("Debuff.Curse"), locks: [Mana]}
  State.Broken: {when: target.Poise < 1, untargetable: true}
  State.Phased: {when: target.Phase == 0, untargetable: true}
  State.Downed: {when: target.Stamina <= 0, untargetable: true, locks: []}
  State.Dazed: {when: target.Focus * 2 <= 0, untargetable: true}
  State.Drained: {when: target.Mana <= 0}
actors:
  Hero: {team: 1, abilities: [Bite, Sacrifice, Stance, CallShaman, CallSpider]}
  Foe: {team: 2, abilities: Bite}
  Giant: {effects: Fortify}
  Martyr: {tags: Kind.Logged, effects: [LastWords, LoggedWard]}
  Minion: {team: 2, tags: Kind.Minion, attributes: {Health: 10}}
  Rider: {team: 2, tags: Kind.Rider, attributes: {Health: 10}}
  Barrel: {tags: [Kind.Explosive, Kind.Minion], attributes: {Health: 10}}
  Shaman: {abilities: CallWolf, casters: {ability: CallWolf, every: 1}}
  Wolf: {abilities: Bite, casters: {ability: Bite, every: 1, target: nearest}}
  Spider: {abilities: Sting, casters: {ability: Sting, every: 1, target: nearest}}
calculations:
  Damage: {let: {hit: caller.Damage}, modifiers: {attribute: Health, add: -hit}}
effects:
  Damage: {tags: Effect.Damage, calculation: Damage}
  RecordedDamage: {tags: Effect.Damage, calculation: Damage, on_execute: {effect: Record, values: {Value: 100 + absorbed}}}
  Fall: {modifiers: {attribute: Health, add: -10}}
  Venom: {duration: 4, period: 2, tags: Effect.Damage, modifiers: {attribute: Health, add: -5}}
  Heal: {modifiers: {attribute: Health, add: caller.Amount}}
  Feast: {modifiers: [{attribute: Health, add: 30}, {attribute: Power, add: 1}], conditional: Increment}
  Regeneration: {duration: infinite, period: 1, modifiers: {attribute: Health, add: 8}}
  Restore: {modifiers: {attribute: Health, override: 50}}
  Resurrect: {revives: true, modifiers: {attribute: Health, override: 50}}
  Reward: {modifiers: {attribute: Experience, add: source.Bounty}}
  Increment: {modifiers: {attribute: Count, add: 1}}
  Record: {modifiers: {attribute: Log, override: caller.Value}}
  Append: {modifiers: {attribute: Log, override: 10 * target.Log + caller.Digit}}
  AddHeat: {modifiers: {attribute: Heat, add: 25}, on_execute: {effect: Append, values: {Digit: 5}}}
  AddTaggedHeat: {tags: Effect.Heat, modifiers: {attribute: Heat, add: 25}}
  HeatSensor: {duration: infinite, reactions: {received: Effect.Heat, do: {effect: Append, values: {Digit: 6}}}}
  AddCharge: {modifiers: {attribute: Charge, add: 1}}
  Insulation: {duration: infinite, ongoing: State.Charged, modifiers: {attribute: Armor, add: 3}}
  AddMana: {modifiers: {attribute: Mana, add: caller.Amount}}
  Curse: {duration: 2, grant_tags: Debuff.Curse}
  RaiseAll: {modifiers: [{attribute: Poise, add: 5}, {attribute: Phase, add: 5}, {attribute: Stamina, add: 5}, {attribute: Focus, add: 5}, {attribute: Mana, add: 5}]}
  Lifesteal: {duration: infinite, reactions: {dealt: Effect.Damage, do: {effect: Heal, values: {Amount: (hit - absorbed) / 2}}}}
  NoProcThorns: {duration: infinite, reactions: {received: Effect.Damage, procs: false, do: {effect: Damage, to: source, values: {Damage: hit}}}}
  KillCounter: {duration: infinite, reactions: {dealt: Effect.Damage, when: gained("State.Dead"), do: Increment}}
  Blessing: {duration: infinite, remove_when: State.Dead}
  SecondLife: {duration: infinite, reactions: {gaining: State.Dead, cooldown: 60, do: Restore}}
  LastWords: {duration: infinite, reactions: {gaining: State.Dead, do: {effect: Append, values: {Digit: 1 + 6 * target.has("State.Dead")}}}}
  Amulet: {duration: infinite, reactions: {gaining: State.Dead, do: [{effect: Append, values: {Digit: 2}}, {effect: Heal, values: {Amount: 5}}, {remove: self}]}}
  Ward: {duration: 5, absorb: {attribute: Health, amount: 4 * source.Power, effects: Effect.Damage}}
  Barrier: {duration: infinite, absorb: {attribute: Health, amount: 30}}
  ShortWard: {duration: 2, absorb: {attribute: Health, amount: 20}, on_remove: Increment}
  OtherShortWard: {duration: 2, absorb: {attribute: Health, amount: 20}}
  LoggedWard: {duration: infinite, absorb: {attribute: Health, amount: 20}, on_remove: {effect: Append, values: {Digit: 2 + 6 * target.has("State.Dead")}}}
  RenewableWard: {duration: 10, inhibited_by: State.Silenced, stacking: {limit: 3}, absorb: {attribute: Health, amount: 25}}
  RecordPool: {modifiers: {attribute: Log, override: target.absorb("Health")}}
  Overload: {duration: 2, tags: Debuff.Magic, remove_when: State.Wet, inhibited_by: State.Silenced, stacking: {limit: 2, overflow: {clear: true}}, on_remove: Increment}
  Affliction: {duration: 5, tags: Debuff.Magic, on_remove: [{effect: Record, values: {Value: 10 * level + target.stacks("Affliction")}}, {effect: Damage, to: source}]}
  Cleanse: {remove_effects: Debuff.Magic}
  Dispel: {conditional: {remove_tagged: Debuff.Magic, count: 1}}
  Fortify: {duration: 2, tags: Slot.Chest, remove_effects: Slot.Chest, modifiers: [{attribute: MaxHealth, add: 50}, {attribute: MaxMana, add: 50}, {attribute: MaxStamina, add: 50}]}
  HeavyPlate: {duration: infinite, tags: Slot.Chest, remove_effects: Slot.Chest, modifiers: {attribute: MaxHealth, add: 80}}
  LevelUp: {modifiers: {attribute: MaxHealth, add: 20}}
  Banner: {duration: infinite, modifiers: {attribute: MaxMorale, add: 50}}
  Promote: {modifiers: [{attribute: MaxMorale, add: 20}, {attribute: Morale, add: 5}]}
abilities:
  Bite: {values: {Damage: 30}, delivery: {range: 3, affects: enemies, effects: Damage}}
  Sting: {delivery: {range: 3, affects: enemies, effects: Venom}}
  Sacrifice: {cost: {Health: 15}}
  Stance: {stay_active: true, while_active: Overload}
  CallShaman: {on_activate: {spawn: Shaman, at: self, lifetime: 10}}
  CallWolf: {cooldown: 100, on_activate: {spawn: Wolf, at: self, lifetime: 10}}
  CallSpider: {on_activate: {spawn: Spider, at: self, lifetime: 1.5}}
scenarios:
  - name: state actions run in listed order, before the execution's follow-ups and reactions
    spawn: {a: Hero, b: Hero}
    timeline:
      - {at: 0, do: [{actor: b, apply: HeatSensor}]}
      - {at: 1, do: [{actor: a, apply: AddHeat}, {actor: b, apply: AddTaggedHeat}], expect: {a: {base: {Log: 125}}, b: {base: {Log: 126}}}}
      - {at: 2, do: [{actor: a, apply: AddHeat}, {actor: b, set_base: {Heat: 0}}], expect: {a: {base: {Log: 1255}}, b: {base: {Log: 12634}}}}
  - name: on_gain runs after effects are switched, at level 1, with the execution's source or else the actor
    spawn: {a: {actor: Hero, attributes: {Power: 7}}, b: Foe, c: Foe}
    timeline:
      - {at: 0, do: [{actor: b, apply: Insulation}, {actor: c, apply: Insulation}]}
      - {at: 1, do: [{actor: b, apply: AddCharge, source: a, level: 5}, {actor: c, set_base: {Charge: 1}}], expect: {b: {base: {Log: 713}}, c: {base: {Log: 1013}}}}
  - name: a state that holds at spawn runs no on_gain, and runs on_loss when it stops holding
    spawn: {a: {actor: Hero, attributes: {Heat: 15}}}
    timeline:
      - {at: 1, expect: {a: {has: [State.Warm], base: {Log: 0}}}}
      - {at: 2, do: [{actor: a, set_base: {Heat: 0}}], expect: {a: {base: {Log: 3}}}}
  - name: explosions from on_gain propagate although each actor despawns
    spawn: {a: Barrel, b: {actor: Barrel, position: [0, 2]}, c: {actor: Barrel, position: [0, 4]}, survivor: {actor: Foe, position: [0, 6]}, killer: {actor: Hero, position: [50, 0]}}
    timeline:
      - {at: 0, do: [{actor: a, apply: Damage, source: killer, values: {Damage: 10}}]}
      - {at: 3, expect: {a: {alive: false}, b: {alive: false}, c: {alive: false}, survivor: {base: {Health: 70}}}}
  - name: an actor spawned by on_gain belongs to the state's holder and not to the source
    spawn: {a: {actor: Hero, attributes: {Health: 30}}, b: {actor: Rider, position: [0, 2]}}
    timeline:
      - {at: 0, do: [{actor: a, activate: Bite, target: b}]}
      - {at: 3, expect: {a: {has: [State.Dead]}, b: {base: {Experience: 25}}}}
  - name: source_owner is the topmost owner, or the source when it has no owner
    spawn: {a: Hero, b: {actor: Minion, position: [0, 2]}, c: {actor: Hero, position: [50, 0]}, d: {actor: Minion, position: [50, 2], attributes: {Bounty: 7}}}
    timeline:
      - {at: 0, do: [{actor: a, activate: CallShaman}, {actor: c, activate: Bite, target: d}]}
      - {at: 4, expect: {a: {base: {Experience: 25}}, b: {alive: false}, c: {base: {Experience: 7}}, d: {alive: false}}}
  - name: a kill by a despawned summon's periodic damage rewards its owner
    spawn: {a: Hero, b: {actor: Minion, position: [0, 2]}}
    timeline:
      - {at: 0, do: [{actor: a, activate: CallSpider}]}
      - {at: 4, expect: {a: {base: {Experience: 0}}, b: {base: {Health: 5}}}}
      - {at: 6, expect: {a: {base: {Experience: 25}}, b: {alive: false}}}
  - name: no execution raises a locked base, though the effect lands and its other modifiers work
    spawn: {a: Hero}
    timeline:
      - {at: 0, do: [{actor: a, apply: Regeneration}]}
      - {at: 1.5, do: [{actor: a, apply: Damage, values: {Damage: 500}}]}
      - {at: 3, do: [{actor: a, apply: Feast}, {actor: a, apply: Restore}], expect: {a: {base: {Health: 0, Power: 11, Count: 1}, has: [State.Dead], refused: [], stacks: {Regeneration: 1}}}}
  - name: revives and set_base ignore locks, and regeneration then resumes
    spawn: {a: {actor: Hero, attributes: {Health: 0}}, b: {actor: Hero, attributes: {Health: 0}}}
    timeline:
      - {at: 0, do: [{actor: a, apply: Regeneration}]}
      - {at: 1.5, do: [{actor: a, apply: Resurrect}, {actor: b, set_base: {Health: 5}}], expect: {a: {base: {Health: 50}, lacks: [State.Dead]}, b: {base: {Health: 5}, lacks: [State.Dead]}}}
      - {at: 2, expect: {a: {base: {Health: 58}}}}
  - name: an explicit lock allows a decrease and ends with its state
    spawn: {a: {actor: Hero, attributes: {Mana: 50}}}
    timeline:
      - {at: 0, do: [{actor: a, apply: Curse}]}
      - {at: 1, do: [{actor: a, apply: AddMana, values: {Amount: -10}}, {actor: a, apply: AddMana, values: {Amount: 30}}], expect: {a: {base: {Mana: 40}}}}
      - {at: 3, do: [{actor: a, apply: AddMana, values: {Amount: 30}}], expect: {a: {base: {Mana: 70}}}}
  - name: the default lock needs an untargetable state with a plain comparison and no locks key
    spawn: {a: {actor: Hero, attributes: {Poise: 0, Phase: 0, Stamina: 0, Focus: 0, Mana: 0}}}
    timeline:
      - {at: 1, do: [{actor: a, apply: RaiseAll}], expect: {a: {base: {Poise: 0, Phase: 0, Stamina: 5, Focus: 5, Mana: 5}, has: [State.Broken, State.Phased], lacks: [State.Downed, State.Dazed, State.Drained]}}}
  - name: after a mutual kill lifesteal revives neither actor and both are rewarded
    runtime: batch
    spawn: {a: {actor: Hero, attributes: {Health: 20}}, b: {actor: Foe, attributes: {Health: 20}}}
    timeline:
      - {at: 0, do: [{actor: a, apply: Lifesteal}, {actor: b, apply: Lifesteal}]}
      - {at: 1, do: [{actor: a, activate: Bite, target: b}, {actor: b, activate: Bite, target: a}]}
      - {at: 2, expect: {a: {base: {Health: 0, Experience: 25}, has: [State.Dead]}, b: {base: {Health: 0, Experience: 25}, has: [State.Dead]}}}
  - name: a prevented state changes no tag, runs no on_gain and is not gained
    spawn: {a: Hero, b: Foe}
    timeline:
      - {at: 0, do: [{actor: a, apply: KillCounter}, {actor: b, apply: SecondLife}, {actor: b, apply: Blessing}]}
      - {at: 1, do: [{actor: b, apply: Damage, source: a, values: {Damage: 300}}]}
      - {at: 1.5, expect: {a: {base: {Count: 0, Experience: 0}}, b: {base: {Health: 50}, lacks: [State.Dead], stacks: {Blessing: 1}}}}
      - {at: 2, do: [{actor: b, apply: Damage, source: a, values: {Damage: 300}}]}
      - {at: 2.5, expect: {a: {base: {Count: 1, Experience: 25}}, b: {base: {Health: 0}, has: [State.Dead], stacks: {Blessing: 0}}}}
  - name: gaining reactions fire oldest first until the state's when is false, with the state not judged during their actions
    spawn: {a: Hero}
    timeline:
      - {at: 0, do: [{actor: a, apply: LastWords}, {actor: a, apply: Amulet}, {actor: a, apply: SecondLife}]}
      - {at: 1, do: [{actor: a, apply: Damage, values: {Damage: 300}}], expect: {a: {base: {Health: 5, Log: 12}, stacks: {Amulet: 0}}}}
      - {at: 2, do: [{actor: a, apply: Damage, values: {Damage: 300}}], expect: {a: {base: {Health: 50, Log: 121}}}}
      - {at: 3, do: [{actor: a, apply: Damage, values: {Damage: 300}}], expect: {a: {base: {Health: 0, Log: 1211}, has: [State.Dead]}}}
  - name: gaining fires for an execution under procs false, and not for set_base
    spawn: {a: {actor: Hero, attributes: {Health: 10}}, b: Foe, c: Hero}
    timeline:
      - {at: 0, do: [{actor: a, apply: SecondLife}, {actor: b, apply: NoProcThorns}, {actor: c, apply: SecondLife}]}
      - {at: 1, do: [{actor: a, activate: Bite, target: b}, {actor: c, set_base: {Health: 0}}]}
      - {at: 2, expect: {a: {base: {Health: 50}}, b: {base: {Health: 70, Experience: 0}}, c: {base: {Health: 0}, has: [State.Dead]}}}
  - name: a pool is computed at application, absorbs before the clamp and removes its effect when empty
    spawn: {a: Hero, b: {actor: Foe, attributes: {Health: 10}}}
    timeline:
      - {at: 0, do: [{actor: b, apply: Ward, source: a}], expect: {b: {absorb: {Health: 40}}}}
      - {at: 1, do: [{actor: a, set_base: {Power: 99}}, {actor: b, apply: Damage, values: {Damage: 25}}], expect: {b: {absorb: {Health: 15}, base: {Health: 10}}}}
      - {at: 2, do: [{actor: b, apply: Damage, values: {Damage: 18}}], expect: {b: {absorb: {Health: 0}, base: {Health: 7}, stacks: {Ward: 0}}}}
  - name: a pool absorbs matching effects only, by default any, and never a cost or an increase
    spawn: {a: Hero, b: Hero}
    timeline:
      - {at: 0, do: [{actor: a, apply: Ward}, {actor: b, apply: Barrier}]}
      - {at: 1, do: [{actor: a, apply: Fall}, {actor: b, apply: Fall}], expect: {a: {base: {Health: 90}, absorb: {Health: 40}}, b: {base: {Health: 100}, absorb: {Health: 20}}}}
      - {at: 2, do: [{actor: b, activate: Sacrifice}, {actor: b, apply: Heal, values: {Amount: 5}}], expect: {b: {base: {Health: 90}, absorb: {Health: 20}}}}
  - name: the pool that ends soonest absorbs first, the oldest on a tie, and only emptying runs on_remove
    spawn: {a: Hero, b: Hero}
    timeline:
      - at: 0
        do: [{actor: a, apply: Barrier}, {actor: a, apply: ShortWard}, {actor: a, apply: OtherShortWard}, {actor: b, apply: Barrier}, {actor: b, apply: OtherShortWard}, {actor: b, apply: ShortWard}]
      - at: 1
        do: [{actor: a, apply: Damage, values: {Damage: 25}}, {actor: b, apply: Damage, values: {Damage: 25}}]
        expect: {a: {absorb: {Health: 45}, stacks: {ShortWard: 0, OtherShortWard: 1}, base: {Count: 1}}, b: {absorb: {Health: 45}, stacks: {ShortWard: 1, OtherShortWard: 0}}}
      - {at: 2, expect: {a: {absorb: {Health: 30}, base: {Health: 100}}, b: {absorb: {Health: 30}, base: {Count: 0}}}}
  - name: a pool that is off is neither used nor counted, and a new stack resets it
    spawn: {a: Hero}
    timeline:
      - {at: 0, do: [{actor: a, apply: RenewableWard}, {actor: a, apply: Damage, values: {Damage: 10}}]}
      - {at: 1, do: [{actor: a, add_tag: State.Silenced}, {actor: a, apply: Damage, values: {Damage: 10}}], expect: {a: {absorb: {Health: 0}, base: {Health: 90}}}}
      - {at: 2, do: [{actor: a, remove_tag: State.Silenced}, {actor: a, apply: RecordPool}], expect: {a: {absorb: {Health: 15}, base: {Log: 15}}}}
      - {at: 3, do: [{actor: a, apply: RenewableWard}], expect: {a: {absorb: {Health: 25}, stacks: {RenewableWard: 2}}}}
  - name: follow-ups and reactions read absorbed, also when the death is prevented, and 0 with no pool
    spawn: {a: {actor: Hero, attributes: {Health: 10}}, b: {actor: Foe, attributes: {Health: 20}}}
    timeline:
      - {at: 0, do: [{actor: a, apply: Lifesteal}, {actor: b, apply: Barrier}, {actor: b, apply: SecondLife}]}
      - {at: 1, do: [{actor: b, apply: RecordedDamage, source: a, values: {Damage: 70}}]}
      - {at: 1.5, expect: {a: {base: {Health: 30, Experience: 0}}, b: {base: {Health: 50, Log: 130}, stacks: {Barrier: 0}}}}
      - {at: 2, do: [{actor: b, apply: RecordedDamage, source: a, values: {Damage: 10}}]}
      - {at: 2.5, expect: {a: {base: {Health: 35}}, b: {base: {Health: 40, Log: 100}}}}
  - name: a lethal hit removes the emptied pool, then raises gaining, then runs the state actions
    spawn: {a: Martyr}
    timeline:
      - {at: 1, do: [{actor: a, apply: Damage, values: {Damage: 300}}], expect: {a: {base: {Health: 0, Log: 219}, has: [State.Dead]}}}
  - name: on_remove runs once for each cause of removal
    spawn: {a: Hero}
    timeline:
      - {at: 0, do: [{actor: a, apply: Overload}, {actor: a, apply: Overload}, {actor: a, remove: Overload}], expect: {a: {base: {Count: 1}}}}
      - {at: 1, do: [{actor: a, apply: Overload}, {actor: a, apply: Cleanse}], expect: {a: {base: {Count: 2}}}}
      - {at: 2, do: [{actor: a, apply: Overload}, {actor: a, apply: Dispel}], expect: {a: {base: {Count: 3}}}}
      - {at: 3, do: [{actor: a, apply: Overload}, {actor: a, apply: Overload}, {actor: a, apply: Overload}], expect: {a: {base: {Count: 4}}}}
      - {at: 4, do: [{actor: a, activate: Stance}]}
      - {at: 5, do: [{actor: a, end: Stance}], expect: {a: {base: {Count: 5}}}}
      - {at: 6, do: [{actor: a, apply: Overload}, {actor: a, add_tag: State.Wet}], expect: {a: {base: {Count: 6}}}}
  - name: on_remove does not run for a lost stack, inhibition, expiry or the holder's despawn
    spawn: {a: Hero, b: Foe}
    timeline:
      - {at: 0, do: [{actor: a, apply: Overload}, {actor: a, apply: Overload}, {actor: b, apply: Affliction, source: a, values: {Damage: 35}}]}
      - {at: 1, do: [{actor: a, remove: Overload, stacks: 1}, {actor: a, add_tag: State.Silenced}, {actor: b, despawn: true}]}
      - {at: 3, expect: {a: {base: {Count: 0, Health: 100}, stacks: {Overload: 0}}}}
  - name: on_remove runs after the instance has gone, with its source, level and caller values
    spawn: {a: Hero, b: Foe, c: Foe}
    timeline:
      - {at: 0, do: [{actor: b, apply: Affliction, source: a, level: 3, values: {Damage: 35}}]}
      - {at: 1, do: [{actor: b, apply: Cleanse, source: c}]}
      - {at: 2, expect: {a: {base: {Health: 65}}, b: {base: {Log: 30}}, c: {base: {Health: 100}}}}
  - name: fill adds a rise, scale keeps the ratio in both directions, and the default only clamps
    spawn: {a: {actor: Hero, attributes: {Health: 70, Mana: 80, Stamina: 70}}, b: {actor: Hero, attributes: {Health: 10}}}
    timeline:
      - {at: 0, do: [{actor: a, apply: Fortify}, {actor: b, apply: Fortify}], expect: {a: {base: {Health: 120, Mana: 120, Stamina: 70}}, b: {base: {Health: 60}}}}
      - {at: 2, expect: {a: {base: {Health: 100, Mana: 80, Stamina: 70}}, b: {base: {Health: 60}}}}
  - name: a swap is one change of the maximum, an execution is a change too, and locks apply
    spawn: {a: {actor: Hero, attributes: {Health: 70}}, b: {actor: Hero, attributes: {Health: 0, Mana: 40}}}
    timeline:
      - {at: 0, do: [{actor: a, apply: Fortify}, {actor: b, apply: Curse}, {actor: b, apply: Fortify}], expect: {b: {base: {Health: 0, Mana: 40}, attributes: {MaxHealth: 150}, has: [State.Dead]}}}
      - {at: 1, do: [{actor: a, apply: HeavyPlate}], expect: {a: {attributes: {Health: 150, MaxHealth: 180}}}}
      - {at: 2, do: [{actor: a, apply: LevelUp}], expect: {a: {attributes: {Health: 170, MaxHealth: 200}}}}
  - name: values at spawn are no change of a maximum, starting effects are, and scale ignores a maximum of 0
    spawn: {a: {actor: Hero, attributes: {MaxHealth: 200, MaxMana: 200}}, b: Giant, c: {actor: Hero, attributes: {MaxMana: 0}}}
    timeline:
      - {at: 0, do: [{actor: c, apply: Fortify}], expect: {a: {base: {Health: 100, Mana: 100}}, b: {base: {Health: 150, Mana: 150, Stamina: 100}}, c: {attributes: {Mana: 0, MaxMana: 50}}}}
  - name: shift follows a rise and a fall, stops 1 above min, and skips an execution that writes the attribute
    spawn: {a: Hero, b: Hero, c: Hero, d: Hero}
    timeline:
      - at: 0
        do: [{actor: a, apply: Banner}, {actor: b, apply: Banner}, {actor: c, apply: Banner}, {actor: d, apply: Promote}]
        expect: {a: {base: {Morale: 120}}, d: {base: {Morale: 75, MaxMorale: 120}}}
      - {at: 1, do: [{actor: b, set_base: {Morale: 30}}, {actor: c, set_base: {Morale: 10.5}}]}
      - at: 2
        do: [{actor: a, remove: Banner}, {actor: b, remove: Banner}, {actor: c, remove: Banner}]
        expect: {a: {base: {Morale: 70}}, b: {base: {Morale: 11}}, c: {base: {Morale: 10.5}}}
