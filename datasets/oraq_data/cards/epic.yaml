# Labelled by the annotators of Darkhalil et al., "EPIC-KITCHENS VISOR" (CC BY-NC 4.0).
title: EPIC-KITCHENS VISOR
published: true
task: active
recipe: kad
priors: full
select: touched
splits:
  train:
    format: visor
    labels: [annotations/train/*.json, GroundTruth-SparseAnnotations/annotations/train/*.json]
    images: [rgb_frames/train, GroundTruth-SparseAnnotations/rgb_frames/train]
  val:
    format: visor
    labels: [annotations/val/*.json, GroundTruth-SparseAnnotations/annotations/val/*.json]
    images: [rgb_frames/val, GroundTruth-SparseAnnotations/rgb_frames/val]
# What these hands touch, as VISOR's authors corrected it in epic-kitchens/VISOR-HOS (correct.json).
contact_corrections:
  P02_03_frame_0000003199.jpg: {right hand: "92449332813fe5fae6dd91d273fb41dd"}
  P04_109_frame_0000017163.jpg: {left hand: "aa38113d7be5e067fed458534f88b58d", right hand: "96e099659e716f11c964b203d8612054"}
  P04_109_frame_0000032872.jpg: {left hand: "a19b31956fafdbd7b0034ac2be7cc789", right hand: "a19b31956fafdbd7b0034ac2be7cc789"}
  P06_05_frame_0000022225.jpg: {right hand: "893e0c40fb77dcc957fea41940642f1c"}
  P06_05_frame_0000041849.jpg: {left hand: "5df51ad337fb8c3156da2af0d157d922", right hand: "5df51ad337fb8c3156da2af0d157d922"}
  P12_101_frame_0000003059.jpg: {left hand: "01980e87570945b49151fe69d8a74470", right hand: "8c10f70d4c8a80412f526e540c2089cf"}
  P22_107_frame_0000007963.jpg: {left hand: "93fe58dc8838b6d93bb243b92c554ff7", right hand: "3914db5da22e920f744f6a39ac32b928"}
  P22_107_frame_0000008318.jpg: {right hand: "405f6c1b6047a7658bdd2ef2bd635f5b"}
  P24_05_frame_0000083798.jpg: {right hand: "2fd39661a416d97ec33508591d46724e"}
  P30_107_frame_0000037454.jpg: {left hand: "e92015df66f4cd1f3b2a5552df8e4857"}
  P32_01_frame_0000013628.jpg: {right hand: "066f5aa442517202abed0e1df6d02bda"}
objects: {
  0: tap, 1: spoon, 2: plate, 3: cupboard, 4: knife, 5: pan, 6: lid, 7: bowl, 8: drawer,
  9: sponge, 10: glass, 11: hand, 12: fridge, 13: cup, 14: fork, 15: bottle, 16: onion, 17: cloth,
  18: chopping board, 19: bag, 20: spatula, 21: container, 22: washing liquid, 23: box, 24: hob,
  25: dough, 26: package, 27: water, 28: meat, 29: pot, 30: potato, 31: oil, 32: cheese,
  33: bread, 34: food, 35: tray, 36: bin, 37: pepper, 38: salt, 39: colander, 40: jar, 41: carrot,
  42: top, 43: tomato, 44: kettle, 45: pasta, 46: oven, 47: sauce, 48: skin, 49: paper,
  50: coffee maker, 51: garlic, 52: towel, 53: egg, 54: rubbish, 55: rice, 56: mushroom,
  57: chicken, 58: cutlery, 59: coffee, 60: glove, 61: can, 62: leaf, 63: sink, 64: milk,
  65: heat, 66: jug, 67: aubergine, 68: salad, 69: chilli, 70: dishwasher, 71: mixture,
  72: cucumber, 73: clothes, 74: peach, 75: flour, 76: courgette, 77: filter, 78: butter,
  79: scissors, 80: chopstick, 81: tofu, 82: blender, 83: olive, 84: mat, 85: spice, 86: sausage,
  87: potato peeler, 88: napkin, 89: cover, 90: microwave, 91: pizza, 92: button,
  93: kitchen towel, 94: vegetable, 95: stock, 96: grater, 97: ladle, 98: yoghurt, 99: cereal,
  100: plastic wrap, 101: broccoli, 102: sugar, 103: brush, 104: biscuit, 105: lemon, 106: juicer,
  107: wrap, 108: scale, 109: rest, 110: drying rack, 111: alarm, 112: salmon, 113: freezer,
  114: light, 115: spreads, 116: squash, 117: leek, 118: cap, 119: fish, 120: lettuce, 121: curry,
  122: seed, 123: foil, 124: washing machine, 125: corn, 126: soup, 127: oatmeal,
  128: spring onion, 129: clip, 130: lighter, 131: ginger, 132: tea, 133: nut, 134: vinegar,
  135: holder, 136: rolling pin, 137: pie, 138: powder, 139: burger, 140: book, 141: egg shell,
  142: tongs, 143: cream, 144: pork, 145: oregano, 146: banana, 147: food processor, 148: paste,
  149: recipe, 150: liquid, 151: pak choi, 152: slow cooker, 153: plug, 154: utensil, 155: noodle,
  156: salami, 157: kitchen, 158: teapot, 159: floor, 160: tuna, 161: lime, 162: omelette,
  163: bacon, 164: sandwich, 165: phone, 166: thermometer, 167: orange, 168: basket, 169: parsley,
  170: salad spinner, 171: tablet, 172: presser, 173: coriander, 174: bottle opener, 175: cake,
  176: avocado, 177: lentil, 178: blueberry, 179: extractor fan, 180: salt cellar, 181: hummus,
  182: chair, 183: juice, 184: pancake, 185: green bean, 186: toaster, 187: apple, 188: chocolate,
  189: ice, 190: knob, 191: handle, 192: wine, 193: pea, 194: pith, 195: yeast, 196: coconut,
  197: fishcakes, 198: spinach, 199: apron, 200: raisin, 201: basil, 202: grape, 203: kale,
  204: wire, 205: asparagus, 206: paprika, 207: mango, 208: caper, 209: drink, 210: stalk,
  211: turmeric, 212: whetstone, 213: kiwi, 214: bean, 215: thyme, 216: lady finger, 217: beef,
  218: whisk, 219: blackberry, 220: slicer, 221: remote control, 222: label, 223: celery,
  224: cabbage, 225: hoover, 226: breadstick, 227: roll, 228: cocktail, 229: crisp, 230: ladder,
  231: beer, 232: dust pan, 233: battery, 234: washing powder, 235: backpack, 236: cumin,
  237: pizza cutter, 238: air, 239: pear, 240: quorn, 241: funnel, 242: wall, 243: strawberry,
  244: almond, 245: tv, 246: egg scotch, 247: shelf, 248: straw, 249: stand,
  250: sous vide machine, 251: masher, 252: hand guard, 253: shrimp, 254: fruit, 255: artichoke,
  256: cork, 257: cherry, 258: sprout, 259: sushi mat, 260: crab stick, 261: onion ring,
  262: pestle, 263: window, 264: gin, 265: bar, 266: mint, 267: heater, 268: lemon grass,
  269: rubber, 270: gherkin, 271: breadcrumb, 272: watch, 273: melon, 274: cinnamon, 275: popcorn,
  276: dumpling, 277: rosemary, 278: power, 279: syrup, 280: candle, 281: pineapple, 282: sheets,
  283: soda, 284: raspberry, 285: airer, 286: balloon, 287: turkey, 288: computer, 289: key,
  290: pillow, 291: pen, 292: face, 293: plum, 294: whiskey, 295: kitchen door, 296: tape,
  297: camera, 298: cd, 299: vanilla extract, 302: foot
}
