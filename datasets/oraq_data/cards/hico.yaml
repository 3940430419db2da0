# Labelled by the annotators of Chao et al., "Learning to Detect Human-Object Interactions".
title: HICO-DET
published: true
task: hoi
protocol: hico
recipe: doq
priors: doq
usual_box_frame: stored
# The usual JSON counts training boxes from 0 but leaves test boxes as the .mat has them.
splits:
  train:
    - {format: pairs, labels: annotations/trainval_hico.json, images: &train [images/train2015, "*/images/train2015"]}
    - {format: hico-upt, labels: [instances_train2015.json, "*/instances_train2015.json"], images: *train, origin: 1}
    - {format: hico-mat, labels: &mat [anno_bbox.mat, "*/anno_bbox.mat"], images: *train, origin: 1}
  test:
    - {format: pairs, labels: annotations/test_hico.json, images: &test [images/test2015, "*/images/test2015"]}
    - {format: hico-upt, labels: [instances_test2015.json, "*/instances_test2015.json"], images: *test}
    - {format: hico-mat, labels: *mat, images: *test}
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
verbs: [
  adjust, assemble, block, blow, board, break, brush_with, buy, carry, catch, chase, check, clean,
  control, cook, cut, cut_with, direct, drag, dribble, drink_with, drive, dry, eat, eat_at, exit,
  feed, fill, flip, flush, fly, greet, grind, groom, herd, hit, hold, hop_on, hose, hug, hunt,
  inspect, install, jump, kick, kiss, lasso, launch, lick, lie_on, lift, light, load, lose, make,
  milk, move, no_interaction, open, operate, pack, paint, park, pay, peel, pet, pick, pick_up,
  point, pour, pull, push, race, read, release, repair, ride, row, run, sail, scratch, serve, set,
  shear, sign, sip, sit_at, sit_on, slide, smell, spin, squeeze, stab, stand_on, stand_under,
  stick, stir, stop_at, straddle, swing, tag, talk_on, teach, text_on, throw, tie, toast, train,
  turn, type_on, walk, wash, watch, wave, wear, wield, zip
]
combinations:
  airplane: [board, direct, exit, fly, inspect, load, ride, sit_on, wash, no_interaction]
  bicycle: [
    carry, hold, inspect, jump, hop_on, park, push, repair, ride, sit_on, straddle, walk, wash,
    no_interaction
  ]
  bird: [chase, feed, hold, pet, release, watch, no_interaction]
  boat: [
    board, drive, exit, inspect, jump, launch, repair, ride, row, sail, sit_on, stand_on, tie,
    wash, no_interaction
  ]
  bottle: [carry, drink_with, hold, inspect, lick, open, pour, no_interaction]
  bus: [board, direct, drive, exit, inspect, load, ride, sit_on, wash, wave, no_interaction]
  car: [board, direct, drive, hose, inspect, jump, load, park, ride, wash, no_interaction]
  cat: [dry, feed, hold, hug, kiss, pet, scratch, wash, chase, no_interaction]
  chair: [carry, hold, lie_on, sit_on, stand_on, no_interaction]
  couch: [carry, lie_on, sit_on, no_interaction]
  cow: [feed, herd, hold, hug, kiss, lasso, milk, pet, ride, walk, no_interaction]
  dining table: [clean, eat_at, sit_at, no_interaction]
  dog: [
    carry, dry, feed, groom, hold, hose, hug, inspect, kiss, pet, run, scratch, straddle, train,
    walk, wash, chase, no_interaction
  ]
  horse: [
    feed, groom, hold, hug, jump, kiss, load, hop_on, pet, race, ride, run, straddle, train, walk,
    wash, no_interaction
  ]
  motorcycle: [
    hold, inspect, jump, hop_on, park, push, race, ride, sit_on, straddle, turn, walk, wash,
    no_interaction
  ]
  person: [carry, greet, hold, hug, kiss, stab, tag, teach, lick, no_interaction]
  potted plant: [carry, hold, hose, no_interaction]
  sheep: [carry, feed, herd, hold, hug, kiss, pet, ride, shear, walk, wash, no_interaction]
  train: [board, drive, exit, load, ride, sit_on, wash, no_interaction]
  tv: [control, repair, watch, no_interaction]
  apple: [buy, cut, eat, hold, inspect, peel, pick, smell, wash, no_interaction]
  backpack: [carry, hold, inspect, open, wear, no_interaction]
  banana: [buy, carry, cut, eat, hold, inspect, peel, pick, smell, no_interaction]
  baseball bat: [break, carry, hold, sign, swing, throw, wield, no_interaction]
  baseball glove: [hold, wear, no_interaction]
  bear: [feed, hunt, watch, no_interaction]
  bed: [clean, lie_on, sit_on, no_interaction]
  bench: [inspect, lie_on, sit_on, no_interaction]
  book: [carry, hold, open, read, no_interaction]
  bowl: [hold, stir, wash, lick, no_interaction]
  broccoli: [cut, eat, hold, smell, stir, wash, no_interaction]
  cake: [blow, carry, cut, eat, hold, light, make, pick_up, no_interaction]
  carrot: [carry, cook, cut, eat, hold, peel, smell, stir, wash, no_interaction]
  cell phone: [carry, hold, read, repair, talk_on, text_on, no_interaction]
  clock: [check, hold, repair, set, no_interaction]
  cup: [carry, drink_with, hold, inspect, pour, sip, smell, fill, wash, no_interaction]
  donut: [buy, carry, eat, hold, make, pick_up, smell, no_interaction]
  elephant: [feed, hold, hose, hug, kiss, hop_on, pet, ride, walk, wash, watch, no_interaction]
  fire hydrant: [hug, inspect, open, paint, no_interaction]
  fork: [hold, lift, stick, lick, wash, no_interaction]
  frisbee: [block, catch, hold, spin, throw, no_interaction]
  giraffe: [feed, kiss, pet, ride, watch, no_interaction]
  hair drier: [hold, operate, repair, no_interaction]
  handbag: [carry, hold, inspect, no_interaction]
  hot dog: [carry, cook, cut, eat, hold, make, no_interaction]
  keyboard: [carry, clean, hold, type_on, no_interaction]
  kite: [assemble, carry, fly, hold, inspect, launch, pull, no_interaction]
  knife: [cut_with, hold, stick, wash, wield, lick, no_interaction]
  laptop: [hold, open, read, repair, type_on, no_interaction]
  microwave: [clean, open, operate, no_interaction]
  mouse: [control, hold, repair, no_interaction]
  orange: [buy, cut, eat, hold, inspect, peel, pick, squeeze, wash, no_interaction]
  oven: [clean, hold, inspect, open, repair, operate, no_interaction]
  parking meter: [check, pay, repair, no_interaction]
  pizza: [buy, carry, cook, cut, eat, hold, make, pick_up, slide, smell, no_interaction]
  refrigerator: [clean, hold, move, open, no_interaction]
  remote: [hold, point, swing, no_interaction]
  sandwich: [carry, cook, cut, eat, hold, make, no_interaction]
  scissors: [cut_with, hold, open, no_interaction]
  sink: [clean, repair, wash, no_interaction]
  skateboard: [carry, flip, grind, hold, jump, pick_up, ride, sit_on, stand_on, no_interaction]
  skis: [adjust, carry, hold, inspect, jump, pick_up, repair, ride, stand_on, wear, no_interaction]
  snowboard: [adjust, carry, grind, hold, jump, ride, stand_on, wear, no_interaction]
  spoon: [hold, lick, wash, sip, no_interaction]
  sports ball: [
    block, carry, catch, dribble, hit, hold, inspect, kick, pick_up, serve, sign, spin, throw,
    no_interaction
  ]
  stop sign: [hold, stand_under, stop_at, no_interaction]
  suitcase: [carry, drag, hold, hug, load, open, pack, pick_up, zip, no_interaction]
  surfboard: [
    carry, drag, hold, inspect, jump, lie_on, load, ride, stand_on, sit_on, wash, no_interaction
  ]
  teddy bear: [carry, hold, hug, kiss, no_interaction]
  tennis racket: [carry, hold, inspect, swing, no_interaction]
  tie: [adjust, cut, hold, inspect, pull, tie, wear, no_interaction]
  toaster: [hold, operate, repair, no_interaction]
  toilet: [clean, flush, open, repair, sit_on, stand_on, wash, no_interaction]
  toothbrush: [brush_with, hold, wash, no_interaction]
  traffic light: [install, repair, stand_under, stop_at, no_interaction]
  truck: [direct, drive, inspect, load, repair, ride, sit_on, wash, no_interaction]
  umbrella: [carry, hold, lose, open, repair, set, stand_under, no_interaction]
  vase: [hold, make, paint, no_interaction]
  wine glass: [fill, hold, sip, toast, lick, wash, no_interaction]
  zebra: [feed, hold, pet, watch, no_interaction]
# Fewer than 10 training relations.
rare: [
  9, 23, 28, 45, 51, 56, 63, 64, 67, 71, 77, 78, 81, 84, 85, 91, 100, 101, 105, 108, 113, 128,
  136, 137, 150, 159, 166, 167, 169, 173, 180, 182, 185, 189, 190, 193, 196, 199, 206, 207, 215,
  217, 223, 228, 230, 239, 240, 255, 256, 258, 261, 262, 263, 275, 280, 281, 282, 287, 290, 293,
  304, 312, 316, 318, 326, 329, 334, 335, 346, 351, 352, 355, 359, 365, 380, 382, 390, 391, 392,
  396, 398, 399, 400, 402, 403, 404, 405, 406, 408, 411, 417, 419, 427, 428, 430, 432, 437, 440,
  441, 450, 452, 464, 470, 475, 483, 486, 499, 500, 505, 510, 515, 518, 521, 523, 527, 532, 536,
  540, 547, 548, 549, 550, 551, 552, 553, 556, 557, 561, 579, 581, 582, 587, 593, 594, 596, 597,
  598, 600
]
# The unseen interactions of each split, as in GEN-VLKT's code.
zero_shot_splits:
  rare_first: [
    9, 23, 28, 45, 51, 56, 63, 67, 71, 77, 78, 81, 84, 85, 91, 100, 101, 105, 108, 128, 136, 137,
    150, 159, 169, 180, 182, 185, 189, 190, 193, 196, 199, 206, 207, 217, 223, 230, 239, 240, 255,
    256, 258, 261, 262, 263, 275, 280, 281, 282, 287, 290, 293, 304, 312, 316, 318, 326, 334, 335,
    346, 351, 352, 355, 359, 365, 380, 382, 390, 391, 392, 396, 398, 399, 400, 402, 403, 404, 406,
    408, 411, 417, 419, 428, 430, 437, 440, 441, 450, 464, 470, 475, 483, 486, 499, 500, 505, 510,
    518, 521, 523, 527, 532, 536, 540, 547, 548, 549, 553, 556, 557, 561, 582, 587, 593, 594, 596,
    597, 598, 600
  ]
  non_rare_first: [
    7, 8, 10, 12, 19, 20, 21, 24, 26, 30, 39, 42, 43, 46, 49, 54, 55, 57, 61, 62, 65, 68, 74, 76,
    90, 92, 94, 95, 107, 111, 116, 132, 140, 141, 142, 147, 153, 154, 155, 156, 160, 163, 164,
    170, 174, 177, 186, 191, 192, 194, 198, 209, 213, 216, 219, 224, 227, 229, 231, 241, 246, 247,
    249, 250, 251, 267, 285, 295, 298, 305, 309, 313, 321, 324, 330, 338, 339, 341, 347, 371, 372,
    375, 378, 384, 386, 388, 418, 447, 456, 457, 458, 460, 462, 471, 472, 473, 479, 480, 481, 482,
    484, 494, 507, 509, 516, 517, 519, 530, 535, 545, 560, 567, 573, 576, 577, 578, 583, 584, 590,
    595
  ]
  unseen_object: [
    112, 113, 114, 115, 116, 117, 118, 119, 120, 121, 122, 123, 124, 125, 126, 127, 128, 129, 225,
    226, 227, 228, 229, 230, 231, 232, 291, 292, 293, 294, 295, 314, 315, 316, 317, 318, 319, 320,
    321, 322, 323, 324, 325, 337, 338, 339, 340, 341, 342, 419, 420, 421, 422, 423, 424, 425, 426,
    427, 428, 429, 430, 431, 432, 433, 434, 454, 455, 456, 457, 458, 459, 460, 461, 462, 463, 464,
    465, 466, 467, 468, 469, 470, 471, 472, 473, 474, 534, 535, 536, 537, 538, 559, 560, 561, 562,
    596, 597, 598, 599, 600
  ]
  unseen_verb: [
    5, 7, 13, 16, 19, 26, 35, 39, 41, 50, 59, 61, 69, 70, 73, 74, 78, 83, 97, 98, 105, 114, 117,
    119, 123, 130, 140, 148, 151, 154, 166, 167, 173, 176, 177, 182, 191, 203, 211, 213, 220, 228,
    229, 234, 236, 244, 299, 314, 316, 321, 327, 337, 343, 346, 355, 373, 402, 405, 410, 432, 437,
    460, 467, 471, 473, 480, 482, 489, 492, 495, 499, 505, 520, 524, 536, 537, 542, 545, 563, 566,
    570, 573, 592, 596
  ]
