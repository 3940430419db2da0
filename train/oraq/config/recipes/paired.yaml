# Two decoder layers on a DETR that runs in every step. `fast` is quicker, and scores higher.
epochs: 12
student: {dropout: 0}
teacher: {enabled: false}
stitch: {probability: 0}
loss: {focal_gamma: 0}
optimizer: {lr: 0.0003, backbone_factor: 0.03, detector_factor: 0.1}
hoi:
  student: {kind: paired, decoder_layers: 2, queries: 64}
  loss: {quality: true}
active:
  base: kad-detr
  student: {kind: primed}
  # Only the head is new. The DETR under it learns at 1e-4, and its backbone not at all.
  optimizer: {lr: 0.001, backbone_factor: 0}
