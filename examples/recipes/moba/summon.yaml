# Summon
# A wolf joins the summoner's team for a fixed time and attacks automatically. Its kills reward
# its owner, because the experience recipe uses `to: source_owner`.
include: [../basics.yaml, ../other/experience.yaml]

abilities:
  CallWolf: {cost: {Mana: 30}, on_activate: {spawn: Wolf, at: point, lifetime: 2.5}}
actors:
  Wolf: {abilities: Attack, casters: {ability: Attack, every: 1, target: nearest}}

scenarios:
  - name: a wolf bites its owner's enemies until its time is up
    spawn:
      hero: Hero
      ally: {actor: Hero, position: [0, 10]}
      foe: {actor: Foe, position: [0, 11]}
    timeline:
      - at: 0
        do: [{actor: hero, grant: CallWolf}, {actor: hero, activate: CallWolf, point: [0, 10]}]
      - at: 1
        expect: {foe: {attributes: {Health: 90}}, hero: {attributes: {Mana: 70}}}
      - {at: 5, expect: {foe: {attributes: {Health: 80}}, ally: {attributes: {Health: 100}}}}
  - name: a wolf's kill gives its owner the experience
    spawn: {hero: Hero, goblin: {actor: Goblin, position: [0, 11]}}
    timeline:
      - at: 0
        do: [{actor: hero, grant: CallWolf}, {actor: hero, activate: CallWolf, point: [0, 10]}]
      - {at: 5, expect: {hero: {attributes: {Experience: 25}}, goblin: {alive: false}}}
