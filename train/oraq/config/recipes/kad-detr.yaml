# KAD's teacher on COCO's DETR.
active:
  base: kad
  student: {kind: detr, weights: facebook/detr-resnet-50, queries: 100, dropout: 0.1}
  # The slides' loss: BCE + 5 (GIoU + L1).
  loss: {focal_alpha: null, focal_gamma: 0, giou: 5}
  optimizer: {drop_at: 0.75, ema: 0}
hoi:
  # DOQ, with an oracle that also gets the descriptions and images.
  base: doq
  teacher: {descriptions: 10, images: 100}
