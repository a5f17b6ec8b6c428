# docs/accuracy.md says how well each of these works.
actions:
  fall:
  fight: {describe: people fighting, unless: [two people hugging, two people shaking hands]}
  running: {describe: a person running}
