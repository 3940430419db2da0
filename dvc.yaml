# `oraq-pipeline init .` writes these stages, and keeps your own. docs/pipeline.md describes them.
stages:
  survey:
    foreach: ${datasets}
    do:
      cmd: oraq-pipeline run survey ${key}
      always_changed: true
      outs:
        - data/${key}/survey: {cache: false, persist: true}

  ingest:
    foreach: ${datasets}
    do:
      cmd: oraq-pipeline run ingest ${key}
      deps:
        - data/${key}/survey/ingest.json
      outs:
        - data/${key}/tables/images.parquet: {persist: true}
        - data/${key}/tables/annotations.parquet: {persist: true}
        - data/${key}/tables/problems.parquet: {persist: true}
        - data/${key}/vocabulary.json: {persist: true}
        - data/${key}/truth: {persist: true}

  scenes:
    foreach: ${datasets}
    do:
      cmd: oraq-pipeline run scenes ${key}
      deps:
        - data/${key}/survey/scenes.json
        - data/${key}/tables/images.parquet
      outs:
        - data/${key}/tables/scenes.parquet

  neighbors:
    foreach: ${datasets}
    do:
      cmd: oraq-pipeline run neighbors ${key}
      deps:
        - data/${key}/survey/neighbors.json
        - data/${key}/tables/scenes.parquet
      outs:
        - data/${key}/tables/neighbors.parquet

  words:
    foreach: ${datasets}
    do:
      cmd: oraq-pipeline run words ${key}
      deps:
        - data/${key}/survey/words.json
        - data/${key}/vocabulary.json
      outs:
        - data/${key}/tables/words.parquet

  descriptions:
    foreach: ${datasets}
    do:
      cmd: oraq-pipeline run descriptions ${key}
      deps:
        - data/${key}/survey/descriptions.json
        - data/${key}/vocabulary.json
      outs:
        - data/${key}/tables/descriptions.parquet

  prior_images:
    foreach: ${datasets}
    do:
      cmd: oraq-pipeline run prior_images ${key}
      deps:
        - data/${key}/survey/prior_images.json
        - data/${key}/tables/descriptions.parquet
        - data/${key}/tables/images.parquet
        - data/${key}/tables/annotations.parquet
      outs:
        - data/${key}/tables/prior_images.parquet

  shards:
    foreach: ${datasets}
    do:
      cmd: oraq-pipeline run shards ${key}
      deps:
        - data/${key}/survey/shards.json
        - data/${key}/tables/images.parquet
        - data/${key}/tables/annotations.parquet
      outs:
        - data/${key}/tables/index.parquet
        - data/${key}/shards

  manifest:
    foreach: ${datasets}
    do:
      cmd: oraq-pipeline run manifest ${key}
      deps:
        - data/${key}/survey/manifest.json
        - data/${key}/vocabulary.json
        - data/${key}/truth
        - data/${key}/tables
      outs:
        - data/${key}/priors.tar
        - manifests/${key}.json: {persist: true}

  cached_features:
    foreach: ${datasets}
    do:
      cmd: oraq-pipeline run cached_features ${key}
      deps:
        - data/${key}/survey/cached_features.json
        - data/${key}/vocabulary.json
        - data/${key}/priors.tar
        - data/${key}/tables/index.parquet
      outs:
        - data/${key}/features: {persist: true}
