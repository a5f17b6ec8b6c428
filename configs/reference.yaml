# Every setting, at its default. A line that starts with "#" and no space is an
# example: take the "#" away to use it. docs/configuration.md has the rules.

# Sources of video, by name. The name appears in events and in subjects.
cameras:
  #hall:
    # An rtsp:// or http:// address, webcam:0, browser:, or a file. The only required key.
    #url: rtsp://hall-camera.example/stream2
    # The login, if the address does not hold it. Nothing needs URL escaping here.
    #user: viewer
    #password: ${HALL_PASSWORD}
    # How RTSP carries the video: auto, tcp or udp.
    #transport: auto
    # The SHA-256 of a self-signed certificate to trust. `tubelet check` prints it.
    #fingerprint: ""
    # Silence after which the camera is offline. Raise it if a still scene sends nothing.
    #timeout: 8s
    # Play a file over and over, as if it were a live camera.
    #loop: false
    # Degrees clockwise that set the picture upright: 0, 90, 180 or 270.
    #rotate: 0
    # The true shape of a stretched picture, as 16:9 or 1.78. Default: the stream's.
    #aspect: "16:9"
    # Overrides the hwaccel at the end of this file.
    #hwaccel: vaapi
    # Names from the actions section, fall, or Kinetics labels. Default: all that are watched.
    #actions: [cycling, jogging, collapse, shove, fall]
    # Boxes to disregard, such as a clock or a television: left, top, right and
    # bottom, from 0 to 1.
    #ignore: [[0, 0, 0.3, 0.08]]
    # Thresholds for this camera alone, by action.
    #thresholds: {cycling: 0.7}
    # Parts of the picture that are watched close up, each at the cost of a camera.
    #zones:
      #stairs: {area: [0.5, 0.1, 1, 1], thresholds: {cycling: 0.4}}
    # Watch nothing outside the zones.
    #zones_only: false
    # Overrides the zoom below.
    #zoom: auto
    # What is usual for this camera, and so is not reported: covered, blurred, moved or frozen.
    #ignore_tamper: [moved]

# auto follows small moving people with close views, on every camera; off does not.
zoom: "off"

# Ready-made actions: home, shop or street. The next section adds to them or replaces them.
preset: ""

# Keep watching for the Kinetics labels beside other actions.
also_defaults: false

# What to watch for, by name. With none: the 400 Kinetics labels. The built-in fall is watched for either way.
actions:
  #cycling:
    # The words that the model is given. Default: the name.
    #describe: riding a bike
    # What it might be mistaken for.
    #unless: [a parked bicycle]
    # The score at which an event starts: above 0, at most 1. A taught action has its own.
    #threshold: 0.5
    # How long the action must last to become an event.
    #min_duration: 500ms
    # How long after an event ends before the same action can start another.
    #cooldown: 5s
  # A change from one state to another that lasts.
  #collapse: {from: [a person standing, a person sitting on a chair], to: a person lying on the floor}
  # The action of this name in a file made by `tubelet teach`, or its only one.
  #shove: {taught: /srv/yard.safetensors}
  # With no words, this name is the built-in fall. "fall: off" turns it off.
  #fall:

clip:
  # How much video is judged at once: 250ms to 60s. Default: the model's, 2s for xclip.
  #length: 2s
  # The time between the starts of clips: from 250ms to the length.
  hop: 500ms

nats:
  # An external server, or several with commas between. Empty: the embedded one.
  url: ""
  # The embedded server's address. It asks for no login, so this must be loopback.
  listen: 127.0.0.1:4222
  # The start of every subject.
  prefix: tubelet
  # The JetStream stream that stores events. One that already exists on an
  # external server keeps its own replicas and limits.
  stream: TUBELET
  # The oldest events go when either limit is reached.
  max_age: 30d
  max_bytes: 1GiB

  # The rest is for an external server.
  # Copies of the stream in a cluster: 1 to 5.
  replicas: 1
  # The JetStream domain, when connecting through a leaf node.
  domain: ""
  # The login: a credentials file, a token, or a user and password.
  creds: ""
  token: ""
  user: ""
  password: ""
  # PEM files.
  tls:
    # The authority that signed the server's certificate. Empty: the system's.
    ca: ""
    # This client's certificate and its key: both or neither.
    cert: ""
    key: ""

# A picture and a clip of each event of a live camera, in the data folder.
evidence:
  keep: true
  # The oldest go when either limit is reached.
  max_age: 14d
  max_bytes: 2GiB

# Serves the console, evidence, metrics and health while there are live cameras.
web:
  # An address and port, or off. Any but loopback needs a token.
  listen: 127.0.0.1:8420
  # Asked of every request, as a bearer token or as the password.
  token: ""
  # How links in events start. Empty: from the address listened on.
  url: ""

# Where to post the starts of events, and outages that last.
notify:
  # A webhook or an ntfy topic. The only required key.
  #- url: https://ntfy.example/a-long-secret-topic
    # json or ntfy. Default: ntfy if the host's name has that in it.
    #format: ntfy
    # Sent as a bearer token.
    #token: ""
    # Default: all.
    #actions: [cycling]
    #cameras: [hall]
    # How long a camera, NATS or the disk is out of order before that is posted.
    #outage: 30s

# Fetched for as long as all is well, so that a monitor on another machine notices when it is not.
ping:
  url: ""
  interval: 20s

# A sensor for each camera and action, by MQTT discovery.
home_assistant:
  # The broker: mqtt://host or mqtts://host, with a port if need be. Empty: none.
  url: ""
  user: ""
  password: ""
  # Tells this installation from others on the broker. Empty: the host's name, or the cluster's.
  name: ""
  # Default: all that are watched, but for the Kinetics labels that nobody named.
  #actions: [cycling]

# xclip or mvit_v2_s, which are downloaded on first use; a folder with the files
# of xclip; a .pth file of mvit_v2_s; or a file made by `tubelet train`.
model: xclip
# The folder for evidence, the outbox and the embedded server's store. Empty: your state folder.
data: ""
# Where the console files examples, in the folders that `tubelet teach` reads. Empty: in the data folder.
examples: ""
# multi spends less on the still and unimportant parts of a picture; full computes every token.
granularity: multi
# The frame encoder's arithmetic: int8 or float32.
precision: int8
# The instruction set: auto, avx512, avx2, neon, or go for no assembly.
kernels: auto
# Threads for the model. 0: one for each core.
threads: 0
# Hardware decoding for every camera: a name from `ffmpeg -hwaccels`. Empty: software.
hwaccel: ""
