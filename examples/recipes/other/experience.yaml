# Death with experience for the killer
# Any cause of death sends the bounty to the killer, or to its owner, and the target despawns in the
# next frame. If every actor has a bounty, put the `on_gain` on `State.Dead` itself.
include: ../basics.yaml

attribute_sets:
  Progress: {Experience: 0, Bounty: 0}
states:
  State.Defeated:
    when: target.has("State.Dead") and target.Bounty > 0
    on_gain: [{effect: Reward, to: source_owner}, despawn]
effects:
  Reward: {modifiers: {attribute: Experience, add: source.Bounty}}
actors:
  Goblin: {team: 2, attributes: {Health: 15, Bounty: 25}}

scenarios:
  - name: of three attackers in one frame only the killer gains experience
    spawn: {first: Hero, killer: Hero, late: Hero, goblin: Goblin}
    timeline:
      - at: 0
        do:
          - {actor: first, activate: Attack, target: goblin}
          - {actor: killer, activate: Attack, target: goblin}
          - {actor: late, activate: Attack, target: goblin}
        expect:
          first: {attributes: {Experience: 0}}
          killer: {attributes: {Experience: 25}}
          late: {attributes: {Experience: 0}}
          goblin: {alive: true, has: State.Dead}
      - {at: 0.25, expect: {goblin: {alive: false}}}
