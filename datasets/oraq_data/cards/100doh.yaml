# Labelled by the annotators of Shan et al., "Understanding Human Hands in Contact at Internet Scale".
title: 100 Days of Hands
published: true
task: active
recipe: kad
priors: none
merge_duplicates: false
settings:
  # The paper gives this dataset's oracle the box alone.
  "*": {teacher.descriptions: 0, teacher.images: 0}
  kad: {student.backbone: resnet101, loss.giou: 5, loss.giou_cost: 5}
splits:
  train: {format: 100doh, labels: file/train.json, images: raw}
  val: {format: 100doh, labels: file/val.json, images: raw}
  test: {format: 100doh, labels: file/test.json, images: raw}
