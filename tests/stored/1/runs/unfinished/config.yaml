epochs: 4
steps: 3
batch_size: 4
image_size: 64
seed: 42
precision: fp32
init: null
fast_path: true
student:
  kind: cdn
  backbone: tiny
  weights: null
  width: 32
  heads: 2
  feedforward: 32
  encoder_layers: 1
  decoder_layers: 2
  queries: 8
  dropout: 0.0
  attention_prior: none
  slots: 12
  slot_layers: 2
  freeze_detector: false
  pointer_temperature: 0.2
  denoising_queries: 6
teacher:
  enabled: true
  weight: 1
  boxes: relative
  words: object
  descriptions: 0
  images: 0
  fusion: attentive
distill:
  weight: 1
  cosine: 1
  cosine_layers: 1
  attention: 10
  attention_layers: 3
  over_layers: mean
  over_cells: mean
  detach: false
loss:
  object_class: 1
  no_pair: 0.1
  verb: 2.0
  focal_alpha: 0.5
  focal_gamma: 2
  quality: false
  l1: 2.5
  giou: 1
  verb_cost: 1
  l1_cost: 2.5
  giou_cost: 1
  slot_class: 1
  pointer_cost: 20
  reweight_objects: true
augment:
  flip: 0.5
  jitter: 0.4
  crop_probability: 0.5
  short_sides:
  - 480
  - 512
  - 544
  - 576
  - 608
  - 640
  - 672
  - 704
  - 736
  - 768
  - 800
stitch:
  probability: 0.25
  context: true
  diversity: true
  more_pairs: true
optimizer:
  lr: 0.0001
  backbone_factor: 0.1
  detector_factor: 1
  weight_decay: 0.0001
  clip: 0.1
  warmup: 0
  drop_at: 0.6
  reweighted: 0.25
  average: 0.9
detect:
  top_k: 100
  nms: 0.7
  nms_by: interaction
  pool_pointers: false
runtime:
  micro_batch: null
  workers: null
  data_root: null
  cache_dir: ~/.cache/oraq
  cache_gb: 20
  checkpoint_seconds: 600
  score_every: 1
  cuda_graphs: false
  cudnn_fusion: false
  compile: false
  device_resize: false
