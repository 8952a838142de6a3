# The deck has one card for each ability of the Hero. A card's `values` are its text.
abilities:
  Strike:
    tags: Card.Attack
    cost: {Energy: 1}
    values: {Damage: 6}
    delivery: {effects: Attack}
  Bash:
    tags: Card.Attack
    cost: {Energy: 2}
    values: {Damage: 8, Vulnerable: 2}
    delivery: {effects: [Attack, {effect: Vulnerable, stacks: caller.Vulnerable}]}
  Jab:
    tags: Card.Attack
    cost: {Energy: 1}
    values: {Damage: 3, Draw: 1}
    self_effects: Draw
    delivery: {effects: Attack}
  Slam:
    tags: Card.Attack
    cost: {Energy: 1}
    values: {Damage: 2 + source.absorb("Health")}
    delivery: {effects: Attack}
  Trip:
    tags: Card.Attack
    cost: {Energy: 1}
    values: {Damage: 3, Weak: 2}
    delivery: {effects: [Attack, {effect: Weak, stacks: caller.Weak}]}
  Defend: {cost: {Energy: 1}, values: {Block: 6}, self_effects: Block}
  Fortify: {cost: {Energy: 2}, values: {Block: 11, Heal: 2}, self_effects: [Block, Heal]}
  Toxin:
    cost: {Energy: 1}
    values: {Poison: 4}
    delivery: {effects: Envenom}
  Catalyst:
    cost: {Energy: 2}
    values: {Poison: 'max(1, target.stacks("Poison"))'}
    delivery: {effects: Envenom}
  Surge: {values: {Energy: 1, Draw: 1}, self_effects: [Energize, Draw]}
  Flex:
    cost: {Energy: 1}
    values: {Strength: 1}
    on_activate: {effect: Strength, stacks: caller.Strength}
  Caltrops:
    cost: {Energy: 1}
    values: {Thorns: 2}
    on_activate: {effect: Thorns, stacks: caller.Thorns}
