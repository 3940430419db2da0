# QPIC with the oracle teacher and CCS (Qu et al., CVPR 2022). The rest is the schema's defaults.
epochs: 80
