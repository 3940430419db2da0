# What `dvc repro` builds. `oraq-pipeline add` writes a dataset's section; change any line of it.
clip:
  model: ViT-B-32-quickgelu
  pretrained: openai
cluster:
  scheduler:  # an existing Dask cluster's address; without one, a local cluster starts
datasets: {}
