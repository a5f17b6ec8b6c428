# docs/accuracy.md says how well each of these works.
actions:
  fall:
  fight: {describe: people fighting, unless: [two people hugging, people dancing], threshold: 0.4}
  fire: {describe: smoke and fire, unless: [a candle, a fireplace, someone cooking], min_duration: 2s}
