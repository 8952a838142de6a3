# The first three form a proc chain: an attack poisons, poisoning blocks, and blocking deals damage.
effects:
  VenomFang:
    duration: infinite
    reactions: {dealt: Effect.Damage.Attack, do: {effect: Envenom, to: target, values: {Poison: 1}}}
  SnakeSkin:
    duration: infinite
    reactions: {dealt: Effect.Envenom, do: {effect: Block, values: {Block: 1}}}
  SpikedShield:
    duration: infinite
    reactions:
      received: Effect.Block
      do: {deliver: {shape: nearest, range: 1, effects: Damage}, values: {Damage: 1}}
  Whetstone:
    duration: infinite
    ability_modifiers: {abilities: Card.Attack, property: values.Damage, add: 1}
  PhoenixFeather:
    duration: infinite
    reactions: {gaining: State.Dead, do: [{effect: Heal, values: {Heal: 10}}, {remove: self}]}
