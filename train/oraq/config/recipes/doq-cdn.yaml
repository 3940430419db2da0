# CDN-S (Zhang et al., NeurIPS 2021) with the teacher and CCS: 90 epochs, then 10 re-weighted.
epochs: 100
student: {kind: cdn, decoder_layers: 3, queries: 64}
loss: {verb: 2, focal_alpha: 0.5}
optimizer: {drop_at: 0.6, reweighted: 0.1}
detect: {nms: 0.7}
