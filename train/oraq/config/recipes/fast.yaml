# A small head on the cached features of frozen models. docs/results.md has the ablation.
epochs: 8
min_steps: 100
batch_size: 16
precision: fp32
runtime: {score_every: 4}
teacher: {enabled: false}
optimizer: {lr: 0.0015, weight_decay: 0, clip: 10, warmup: 0.05, drop_at: null}
hoi:
  student: {kind: fast}
active:
  student: {kind: fast-active}
