# A gym with three cameras, publishing to the company's NATS cluster.
# Set CAMERA_PASSWORD and NATS_TOKEN, then: tubelet run --config configs/gym.yaml

cameras:
  weights:
    # A camera's second, smaller stream is enough: the model sees 224 rows.
    url: rtsp://weights-camera.example/stream2
    <<: &login
      user: viewer
      password: ${CAMERA_PASSWORD}
    actions: [bench pressing, deadlifting, squat, pull ups]
    ignore:
      - [0, 0, 0.3, 0.08] # the on-screen clock
      - [0.72, 0.1, 0.95, 0.35] # a television that shows sport all day

  cardio:
    url: rtsp://cardio-camera.example/stream2
    <<: *login
    aspect: "16:9" # sent as 704x576
    actions: [running on treadmill, rowing]
    thresholds: {running on treadmill: 0.6}

  stairwell:
    url: rtsp://stairwell-camera.example/stream2
    <<: *login
    transport: tcp # on Wi-Fi, which loses UDP packets
    rotate: 90 # mounted on its side
    actions: [fall, person down]

actions:
  rowing:
    describe: a person using a rowing machine
    cooldown: 1m
  person down:
    describe: a person lying on the floor
    threshold: 0.6
    min_duration: 3s

nats:
  url: tls://nats-1.example:4222,tls://nats-2.example:4222,tls://nats-3.example:4222
  token: ${NATS_TOKEN}
  prefix: gym.riverside
  stream: GYM_RIVERSIDE
  replicas: 3
  max_age: 7d
