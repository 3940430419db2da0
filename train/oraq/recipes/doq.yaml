# QPIC with the oracle teacher and CCS (Qu et al., CVPR 2022). The rest is config.py's defaults.
epochs: 80
