# docs/accuracy.md says how well each of these works.
actions:
  fall:
  fight: {describe: people fighting, unless: [two people hugging, two people shaking hands], threshold: 0.4}
  fire: {describe: smoke and fire, unless: [a candle, someone cooking], min_duration: 2s}
  running: {describe: a person running}
