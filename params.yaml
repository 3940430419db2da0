# What `dvc repro` builds. `oraq-pipeline add` writes a dataset's section; change any line of it.
clip:
  model: ViT-B-32-quickgelu
  pretrained: openai
cluster:
  scheduler:  # an existing Dask cluster's address; without one, a local cluster starts
datasets:
  demo:
    ingest:
      root: data/demo/download
      card: demo
      skip_bad: false
    neighbors:
      k: 15
    scenes:
      source: clip
    words:
      source: clip
    descriptions:
      source: local
      model: HuggingFaceTB/SmolLM2-135M-Instruct
      count: 10
    prior_images:
      source: crops
      count: 10
    cached_features:
      source: auto
  demo-active:
    ingest:
      root: data/demo-active/download
      card: demo-active
      skip_bad: false
    neighbors:
      k: 15
    scenes:
      source: clip
    words:
      source: clip
    descriptions:
      source: local
      model: HuggingFaceTB/SmolLM2-135M-Instruct
      count: 10
    prior_images:
      source: crops
      count: 10
    cached_features:
      source: auto
