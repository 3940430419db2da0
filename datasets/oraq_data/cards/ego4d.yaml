# Labelled by Ego4D's annotators (Grauman et al.). The nouns come from the label files.
title: Ego4D state-change object detection
published: true
task: active
recipe: kad
priors: full
frames: [pre, pnr, post]
how_to_download: Ego4D's tool fetches them only with `--version v1`, which is not its default.
splits:
  train:
    format: ego4d
    labels: [annotations/fho_scod_train.json, v1/annotations/fho_scod_train.json, "v*/annotations/fho_scod_train.json"]
    images: &videos [full_scale, "v*/full_scale", clips, "v*/clips", video_540ss, "v*/video_540ss"]
  val:
    format: ego4d
    labels: [annotations/fho_scod_val.json, v1/annotations/fho_scod_val.json, "v*/annotations/fho_scod_val.json"]
    images: *videos
