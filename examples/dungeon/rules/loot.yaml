# An item rolls each row of affixes.csv when it spawns. A roll is the stack count of an effect, so
# the item and the hero who takes it get the same bonus and the same tooltip.
tables:
  - file: affixes.csv
    template:
      effects:
        Affix.$Name:
          text: $Text
          duration: infinite
          stacking: {by: target}
          modifiers: {attribute: $Attribute, add: stacks}
        RollAffixes:
          conditional:
            - effect: Affix.$Name
              when: random() < $Chance
              stacks: $Minimum + ($Maximum - $Minimum + 1) * random()
        GiveAffixes:
          conditional:
            - {effect: Affix.$Name, to: source, stacks: "target.stacks('Affix.$Name')"}
  - file: gems.csv
    template:
      actors:
        $Name Gem:
          extends: Pickup
          tags: Prop.Gem
          abilities: Give$Name
          casters: {ability: Give$Name, auto: true, target: nearest, when: distance < 1}
      abilities:
        Give$Name:
          delivery:
            shape: area
            radius: 200
            ignore_obstacles: true
            hit_required_tags: {any: [Creature.Hero, State.Dead]}
            effects: Find$Name
          waits: {delay: 0, do: [deliver, despawn, end]}
      effects:
        Find$Name:
          duration: infinite
          grant_tags: Found.$Name
          conditional: Gem.$Name
          cues: Cue.Notice.Found the $Name gem

actors:
  Pickup: {team: 2, tags: Prop}
  Heart:
    extends: Pickup
    abilities: GiveHealth
    casters: {ability: GiveHealth, auto: true, target: nearest, when: target.Health < target.MaxHealth}
  Item:
    extends: Pickup
    tags: Prop.Item
    abilities: Offer
    casters: {ability: Offer, auto: true, target: nearest}
    effects: RollAffixes
  Wand: {extends: Item, effects: Affix.Searing}
  Robe: {extends: Item, effects: RobeBase}
  Ring: {extends: Item, effects: RingBase}

abilities:
  GiveHealth:
    delivery: {shape: target, range: 0.6, affects: enemies, effects: HeartHeal}
    waits: {delay: 0, do: [despawn, end]}
  Offer:
    delivery: {shape: target, range: 1.5, affects: enemies, hit_required_tags: State.Taking, effects: Claim}

effects:
  HeartHeal: {modifiers: {attribute: Health, add: 20}, cues: Cue.Heal}
  RobeBase: {conditional: {effect: Affix.Warded, stacks: 5}}
  RingBase: {conditional: {effect: Affix.Keen, stacks: 3}}
  Claim: {conditional: {effect: Consume, to: source}}
  # Of two heroes who claim an item in one frame, only the first receives it.
  Consume:
    duration: infinite
    stacking: {limit: 1, overflow: {deny: true}}
    conditional: [GiveAffixes, despawn]
    cues: Cue.Burst.Sparkle
