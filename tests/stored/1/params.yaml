clip:
  model: ViT-B-32-quickgelu
  pretrained: openai
cluster:
  workers: 0
  scheduler: null
datasets:
  demo:
    ingest:
      root: data/demo/download
      card: demo
      set:
        drawn:
          train: 8
          test: 2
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
      count: 2
    prior_images:
      source: crops
      count: 1
  demo-active:
    ingest:
      root: data/demo-active/download
      card: demo-active
      set:
        drawn:
          train: 8
          test: 2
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
      count: 2
    prior_images:
      source: crops
      count: 1
