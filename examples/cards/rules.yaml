# One second on an actor's clock is one turn. It passes at the start of that actor's turn.
attribute_sets:
  Stats:
    Health: {base: 50, min: 0, max: MaxHealth}
    MaxHealth: 50
    Energy: {base: 0, min: 0}
    Draw: {base: 0, min: 0}  # The number of cards that the game must still draw.

states:
  State.Dead: {when: target.Health <= 0, untargetable: true}

calculations:
  Attack:
    let:
      base: caller.Damage + source.stacks("Strength")
      hit: floor(base * (0.75 if source.has("Status.Weak") else 1) * (1.5 if target.has("Status.Vulnerable") else 1))
    modifiers: {attribute: Health, add: -hit}

effects:
  Attack: {tags: Effect.Damage.Attack, calculation: Attack}
  Damage: {tags: Effect.Damage, modifiers: {attribute: Health, add: -caller.Damage}}
  Heal: {modifiers: {attribute: Health, add: caller.Heal}}
  Draw: {modifiers: {attribute: Draw, add: caller.Draw}}
  Energize: {modifiers: {attribute: Energy, add: caller.Energy}}
  # Relics react to this effect, because Poison itself is also `dealt` at each period.
  Envenom: {tags: Effect.Envenom, conditional: {effect: Poison, stacks: caller.Poison}}
  TurnStart:
    duration: infinite
    period: 1
    modifiers: [{attribute: Energy, override: 3}, {attribute: Draw, override: 5}]

  Block:
    tags: Effect.Block
    duration: 1
    absorb: {attribute: Health, amount: caller.Block, effects: Effect.Damage}
  Vulnerable:
    duration: 1
    grant_tags: Status.Vulnerable
    stacking: &decay {by: target, duration: keep, expiry: remove_one}
  Weak: {duration: 1, grant_tags: Status.Weak, stacking: *decay}
  Poison:  # It lacks the tag Effect.Damage, so Block does not absorb it.
    duration: 1
    period: 1
    stacking: *decay
    modifiers: {attribute: Health, add: -stacks}
  Strength: {duration: infinite, stacking: {by: target}}
  Thorns:
    duration: infinite
    stacking: {by: target}
    reactions:
      received: Effect.Damage.Attack
      do: {effect: Damage, to: source, values: {Damage: stacks}}
