# QPIC alone (Tamura et al., CVPR 2021): 150 epochs, with the drop after 100.
epochs: 150
optimizer: {drop_at: 0.666667}
teacher: {enabled: false}
stitch: {probability: 0}
