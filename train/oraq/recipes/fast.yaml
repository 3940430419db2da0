epochs: 12
teacher: {enabled: false}
stitch: {probability: 0}
optimizer: {lr: 0.0003, warmup: 0.03, drop_at: null, backbone_factor: 0.03, detector_factor: 0.1}
student: {dropout: 0}
hoi:
  student: {kind: paired, decoder_layers: 2, queries: 64}
  detect: {nms: 0.7}
active:
  base: kad-detr
  optimizer: {lr: 0.001, backbone_factor: 0.01, detector_factor: 0.1}
