# Labelled by the annotators of Ragusa et al., "The MECCANO Dataset".
title: MECCANO
published: true
task: active
recipe: kad
priors: none
settings:
  # The paper gives this dataset's oracle the box alone.
  "*": {teacher.descriptions: 0, teacher.images: 0, augment.crop_probability: 0}
  kad: {student.backbone: resnet101}
splits:
  train: &train
    format: coco
    labels: "**/instances_meccano_train.json"
    images: "**/active_object_frames"
    # The next-active-object download has the same file names.
    exclude: ["*NAO*", "nao", "*[Nn]ext?[Aa]ctive*"]
  val: {<<: *train, labels: "**/instances_meccano_val.json"}
  test: {<<: *train, labels: "**/instances_meccano_test.json"}
