# Labelled by the annotators of Gupta and Malik, "Visual Semantic Role Labeling", and of COCO.
title: V-COCO
published: true
task: hoi
protocol: vcoco
recipe: doq
priors: doq
usual_box_frame: stored
test_images_in_coco: true
settings:
  # The official scorer takes every query's every verb.
  "*": {detect.top_k: null, detect.nms_by: query}
  fast: {loss.unlabelled_people: ignored}
  doq: {stitch.probability: 0.15}
  doq-cdn: {stitch.probability: 0.15, student.queries: 100, loss.reweight_objects: false}
  doq-hotr:
    stitch.probability: 0.15
    student.pointer_temperature: 0.05
    loss.pointer_cost: 10
    loss.object_class: 0
    detect.pool_pointers: true
splits:
  train:
    - {format: pairs, labels: annotations/trainval_vcoco.json, images: &train [images/train2014, coco/images/train2014, train2014]}
    - format: vcoco
      labels: [annotations/vcoco_trainval.json, data/vcoco/vcoco_trainval.json, vcoco_trainval.json]
      extra: &instances [annotations/instances_vcoco_all_2014.json, data/instances_vcoco_all_2014.json, instances_vcoco_all_2014.json]
      images: *train
  test:
    format: vcoco
    labels: [annotations/vcoco_test.json, data/vcoco/vcoco_test.json, vcoco_test.json]
    extra: *instances
    images: [images/val2014, coco/images/val2014, val2014]
optional_object: true
objects: {
  1: person, 2: bicycle, 3: car, 4: motorcycle, 5: airplane, 6: bus, 7: train, 8: truck, 9: boat,
  10: traffic light, 11: fire hydrant, 13: stop sign, 14: parking meter, 15: bench, 16: bird,
  17: cat, 18: dog, 19: horse, 20: sheep, 21: cow, 22: elephant, 23: bear, 24: zebra, 25: giraffe,
  27: backpack, 28: umbrella, 31: handbag, 32: tie, 33: suitcase, 34: frisbee, 35: skis,
  36: snowboard, 37: sports ball, 38: kite, 39: baseball bat, 40: baseball glove, 41: skateboard,
  42: surfboard, 43: tennis racket, 44: bottle, 46: wine glass, 47: cup, 48: fork, 49: knife,
  50: spoon, 51: bowl, 52: banana, 53: apple, 54: sandwich, 55: orange, 56: broccoli, 57: carrot,
  58: hot dog, 59: pizza, 60: donut, 61: cake, 62: chair, 63: couch, 64: potted plant, 65: bed,
  67: dining table, 70: toilet, 72: tv, 73: laptop, 74: mouse, 75: remote, 76: keyboard,
  77: cell phone, 78: microwave, 79: oven, 80: toaster, 81: sink, 82: refrigerator, 84: book,
  85: clock, 86: vase, 87: scissors, 88: teddy bear, 89: hair drier, 90: toothbrush
}
verbs: {
  0: hold_obj, 1: stand, 2: sit_instr, 3: ride_instr, 4: walk, 5: look_obj, 6: hit_instr,
  7: hit_obj, 8: eat_obj, 9: eat_instr, 10: jump_instr, 11: lay_instr, 12: talk_on_phone_instr,
  13: carry_obj, 14: throw_obj, 15: catch_obj, 16: cut_instr, 17: cut_obj, 18: run,
  19: work_on_computer_instr, 20: ski_instr, 21: surf_instr, 22: skateboard_instr, 23: smile,
  24: drink_instr, 25: kick_obj, 26: point_instr, 27: read_obj, 28: snowboard_instr
}
# VSGNet's prior, which QPIC and DOQ use.
any_object: [hold_obj, stand, walk, look_obj, carry_obj, cut_obj, run, smile, point_instr]
combinations:
  bicycle: [sit_instr, ride_instr]
  car: [ride_instr]
  motorcycle: [sit_instr, ride_instr]
  airplane: [ride_instr]
  bus: [ride_instr]
  train: [ride_instr]
  truck: [ride_instr]
  boat: [ride_instr]
  bench: [sit_instr, lay_instr]
  horse: [sit_instr, ride_instr]
  elephant: [sit_instr, ride_instr]
  backpack: [sit_instr]
  handbag: [sit_instr]
  suitcase: [sit_instr]
  frisbee: [throw_obj, catch_obj]
  skis: [jump_instr, ski_instr]
  snowboard: [jump_instr, snowboard_instr]
  sports ball: [hit_obj, throw_obj, catch_obj, kick_obj]
  baseball bat: [hit_instr]
  skateboard: [jump_instr, skateboard_instr]
  surfboard: [jump_instr, surf_instr]
  tennis racket: [hit_instr]
  bottle: [drink_instr]
  wine glass: [drink_instr]
  cup: [drink_instr]
  fork: [eat_instr, cut_instr]
  knife: [eat_instr, cut_instr]
  spoon: [eat_instr]
  bowl: [drink_instr]
  banana: [eat_obj]
  apple: [eat_obj]
  sandwich: [eat_obj]
  orange: [eat_obj]
  broccoli: [eat_obj]
  carrot: [eat_obj]
  hot dog: [eat_obj]
  pizza: [eat_obj]
  donut: [eat_obj]
  cake: [eat_obj]
  chair: [sit_instr, lay_instr]
  couch: [sit_instr, lay_instr]
  bed: [sit_instr, lay_instr]
  dining table: [sit_instr, lay_instr]
  toilet: [sit_instr, lay_instr]
  laptop: [work_on_computer_instr]
  cell phone: [talk_on_phone_instr]
  book: [read_obj]
  scissors: [cut_instr]
