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
  # From scratch, queries long guess boxes without looking at the image. They start to look much
  # sooner without an encoder, and with heavier class losses.
  encoder_layers: 0
  decoder_layers: 2
  queries: 12
  slots: 16
  slot_layers: 2
  freeze_detector: false
  denoising_queries: 8
  dropout: 0
augment: {crop_probability: 0, short_sides: [800], jitter: 0.1}
optimizer: {lr: 0.0015, backbone_factor: 1, warmup: 0.03, drop_at: null, ema: 0}
runtime: {score_every: 10}
hoi:
  base: doq
  loss: {object_class: 3, no_pair: 0.5, slot_class: 3}
  stitch: {probability: 0.1}
active:
  base: kad-detr
  epochs: 50
  distill: {weight: 0.5}
  loss: {verb: 3, giou: 2}
