# docs/accuracy.md says how well each of these works.
actions:
  fall:
  fight: {describe: a street fight, unless: [two people hugging, two people shaking hands], threshold: 0.3}
  fire: {describe: smoke and fire, unless: [street lights at night, fog], min_duration: 2s}
  running: {describe: a person running}
  cycling: {describe: riding a bike, unless: [a parked bicycle]}
