title: Drawn objects in use, among idle ones that look the same
task: active
recipe: demo
priors: light
drawn: {train: 1000, test: 1000}
splits:
  train: {format: coco, labels: annotations/train.json, images: images}
  test: {format: coco, labels: annotations/test.json, images: images}
