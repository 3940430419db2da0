title: Drawn figures and what they do
task: hoi
recipe: demo
priors: light
drawn: {train: 1600, test: 1000}
splits:
  train: {format: pairs, labels: annotations/train.json, images: images}
  test: {format: pairs, labels: annotations/test.json, images: images}
objects: [person, ball, box, cone, wheel]
verbs: [hold, lift, kick, sit_on, throw]
combinations:
  ball: &all [hold, lift, kick, sit_on, throw]
  box: *all
  cone: *all
  wheel: *all
