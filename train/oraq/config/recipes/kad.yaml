# DINO with KAD's teacher (Yang and Liu, CVPR 2024). docs/published.md says what is unconfirmed.
epochs: 50
student: {kind: dino, weights: imagenet, queries: 900, dropout: 0}
teacher: {descriptions: 10, images: 100}
distill:
  weight: 0.2
  cosine_layers: 6
  attention: 1
  attention_layers: 6
  over_layers: sum
  over_cells: sum
  detach: true
loss: {focal_alpha: 0.25, l1: 5, giou: 2, verb_cost: 2, l1_cost: 5, giou_cost: 2}
augment: {jitter: 0}
stitch: {probability: 0}
optimizer: {drop_at: 0.22, ema: 0.9998}
detect: {top_k: 300}
