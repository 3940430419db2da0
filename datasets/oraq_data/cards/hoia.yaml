# Labelled by the annotators of Liao et al., "PPDM: Parallel Point Detection and Matching".
title: HOI-A
published: true
task: hoi
protocol: hoia
recipe: doq
priors: doq
splits:
  train: {format: pairs, labels: annotations/train_2019.json, images: [images/trainval, trainval]}
  test: {format: pairs, labels: annotations/test_2019.json, images: [images/test, test]}
objects: [
  person, cellphone, cigarette, drink, food, bike, motorbike, horse, ball, computer, document
]
verbs: [smoke, call, play(cellphone), eat, drink, ride, hold, kick, read, play(computer)]
ignored_verbs: [0]
combinations:
  cellphone: [call, play(cellphone), hold]
  cigarette: [smoke, hold]
  drink: [drink, hold]
  food: [eat, hold]
  bike: [ride]
  motorbike: [ride]
  horse: [ride]
  ball: [kick]
  computer: [read, play(computer)]
  document: [hold, read]
