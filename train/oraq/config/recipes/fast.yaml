# A small head on the cached features of frozen models. docs/results.md has the ablation.
epochs: 12
batch_size: 16
precision: fp32
runtime: {score_every: 4}
teacher: {enabled: false}
optimizer: {lr: 0.002, weight_decay: 0.1, clip: 10, warmup: 0.05, drop_at: null}
hoi:
  student: {kind: fast}
active:
  student: {kind: fast-active}
