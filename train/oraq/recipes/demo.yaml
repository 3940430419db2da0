# A tiny model that learns from scratch in minutes, on any dataset.
epochs: 30
image_size: 96
precision: fp32
student:
  backbone: tiny
  weights: null
  width: 64
  heads: 4
  feedforward: 128
  encoder_layers: 1
  decoder_layers: 2
  queries: 12
  slots: 16
  slot_layers: 2
  freeze_detector: false
  denoising_queries: 8
  dropout: 0
augment: {crop_probability: 0, short_sides: [800], jitter: 0.1}
optimizer: {lr: 0.001, backbone_factor: 1, warmup: 0.03, drop_at: 0.8, average: 0}
runtime: {score_every: 10}
hoi:
  base: doq
  stitch: {probability: 0.1}
active:
  base: kad
  epochs: 20
  student: {kind: detr}
