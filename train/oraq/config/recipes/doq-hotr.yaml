# HOTR (Kim et al., CVPR 2021) with the teacher and CCS. COCO's DETR stays frozen.
epochs: 100
student: {kind: hotr, queries: 16}
loss: {verb: 10, focal_alpha: 0.25}
optimizer: {drop_at: 0.8}
