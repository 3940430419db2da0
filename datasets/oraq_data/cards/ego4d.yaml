# Labelled by Ego4D's annotators (Grauman et al.). The nouns come from the label files.
title: Ego4D state-change object detection
task: active
recipe: kad
priors: full
frames: [pre, pnr, post]
splits:
  train:
    format: ego4d
    labels: [annotations/fho_scod_train.json, "v*/annotations/fho_scod_train.json"]
    images: &videos [full_scale, "v*/full_scale"]
  val:
    format: ego4d
    labels: [annotations/fho_scod_val.json, "v*/annotations/fho_scod_val.json"]
    images: *videos
