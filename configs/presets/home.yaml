# docs/accuracy.md says how well each of these works.
actions:
  fall:
  fight: {describe: a street fight, unless: [two people hugging, two people shaking hands]}
