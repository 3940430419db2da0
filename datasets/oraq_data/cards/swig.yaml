# Labelled by SWiG's annotators. The ids are those of the code of "Learning Transferable Human-Object
# Interaction Detectors with Natural Language Supervision". Where two objects share a name, the later
# one has its sense in brackets.
title: SWiG-HOI
published: true
task: hoi
protocol: hico
recipe: doq
priors: doq
splits:
  train: {format: swig, labels: annotations/swig_trainval_1000.json, images: images_512}
  test: {format: swig, labels: annotations/swig_test_1000.json, images: images_512}
objects: {
  0: person, 1: paper, 2: car, 3: wall, 4: knife, 5: wood, 6: rope, 7: bicycle, 8: box, 9: fabric,
  10: brush, 11: food, 12: book, 13: bowl, 14: pen, 15: baseball, 16: telephone, 17: horse,
  18: flower, 19: boat, 20: bottle, 21: camera, 22: pencil, 23: ball, 24: tree, 25: bucket,
  26: dog, 27: door, 28: hose, 29: glue, 30: machine, 31: syringe, 32: plant, 33: meat,
  34: vacuum cleaner, 35: fingernail, 36: fish, 37: plank, 38: spoon, 39: chair, 40: airplane,
  41: sheep, 42: cellular telephone, 43: truck, 44: dough, 45: stick, 46: hammer, 47: cup,
  48: leaf, 49: apparel, 50: scraper, 51: screwdriver, 52: pot, 53: laptop, 54: sink,
  55: surfboard, 56: fist, 57: football, 58: bread, 59: gun, 60: tractor, 61: table,
  62: metallic element, 63: pole, 64: exercising weight, 65: sewing machine, 66: towel, 67: shovel,
  68: cooking pan, 69: broom, 70: drum, 71: keyboard, 72: wool, 73: shoe, 74: rug,
  75: drinking glass, 76: shirt, 77: mud, 78: toothbrush, 79: key, 80: shelf, 81: container,
  82: suitcase, 83: needle, 84: sponge, 85: computer, 86: couple, 87: liquid, 88: blowtorch,
  89: weighing machine, 90: painting, 91: block, 92: parachute, 93: pump, 94: alloy, 95: vegetable,
  96: roof, 97: coin, 98: plaything, 99: branch, 100: drumstick, 101: scissors, 102: money,
  103: tent, 104: window, 105: drill, 106: apple, 107: cake, 108: paintbrush, 109: seat belt,
  110: soap, 111: shrub, 112: cat, 113: soccer ball, 114: thread, 115: fishing rod, 116: marker,
  117: chicken, 118: plate, 119: tape, 120: frying pan, 121: steering wheel, 122: cigarette,
  123: tape (ribbon), 124: document, 125: slender pointer, 126: lawn mower, 127: tire, 128: bag,
  129: dentition, 130: statue, 131: flag, 132: comb, 133: binoculars, 134: rifle,
  135: shaving cream, 136: fruit, 137: sharpener, 138: rag, 139: stethoscope, 140: clothing,
  141: fence, 142: bed, 143: can, 144: orange, 145: engine, 146: flowerpot, 147: razor, 148: train,
  149: coffee, 150: spoonful, 151: shears, 152: dish, 153: woollen, 154: nail polish, 155: clipper,
  156: whip, 157: wallpaper, 158: jar, 159: chip, 160: faucet, 161: candle, 162: wine, 163: guitar,
  164: staple gun, 165: potato, 166: grinding wheel, 167: pipage, 168: ceiling, 169: baby buggy,
  170: string, 171: dustcloth, 172: gas pump, 173: brick, 174: wheelchair, 175: bar,
  176: friction match, 177: milk, 178: sauce, 179: glass, 180: bus, 181: ribbon, 182: strap,
  183: fork, 184: ice cream, 185: swing, 186: pizza, 187: bird, 188: moo-cow, 189: egg,
  190: toilet, 191: caulk, 192: batter, 193: wine bottle, 194: crane, 195: cookie, 196: tomato,
  197: push button, 198: piggy bank, 199: log, 200: plow, 201: handcart, 202: cart,
  203: solid food, 204: concrete pavement, 205: wrench, 206: tile, 207: wire, 208: curling iron,
  209: masher, 210: scrub brush, 211: nail, 212: cash, 213: screw, 214: ice skate, 215: animal,
  216: credit card, 217: pistol, 218: plastic, 219: dinghy, 220: brushwood, 221: jump rope,
  222: necktie, 223: wheel, 224: net, 225: stapler, 226: handle, 227: blackboard, 228: cheese,
  229: crayon, 230: tiara, 231: ax, 232: nail (fastener), 233: shoelace, 234: mat, 235: barbell,
  236: desk, 237: baggage, 238: bookshelf, 239: hand blower, 240: bandage, 241: hat,
  242: motorcycle, 243: newspaper, 244: kitchen stove, 245: fire extinguisher, 246: hay,
  247: chisel, 248: lavatory, 249: fire, 250: sofa, 251: watering can, 252: forklift, 253: crowbar,
  254: car seat, 255: sword, 256: tube, 257: tool, 258: frosting, 259: piano, 260: barrow,
  261: glove, 262: rice, 263: notebook, 264: headset, 265: butter, 266: baseball bat, 267: nozzle,
  268: sandwich, 269: oven, 270: board, 271: carrot, 272: scale, 273: hamburger, 274: maul,
  275: sail, 276: vehicle, 277: trowel, 278: cord, 279: hoe, 280: shotgun, 281: lock,
  282: television camera, 283: rod, 284: bullet, 285: cattle, 286: eggs, 287: swing action,
  288: dress, 289: basket, 290: railing, 291: chain saw, 292: torch, 293: grinder, 294: goat,
  295: corn, 296: pruning shears, 297: rectangle, 298: drug, 299: shear, 300: tea, 301: lighter,
  302: beer, 303: makeup, 304: ship, 305: pincer, 306: cultivator, 307: cream, 308: salad,
  309: hairbrush, 310: decoration, 311: skateboard, 312: cow, 313: swab, 314: corkscrew,
  315: envelope, 316: sheet of plate, 317: beaker, 318: button, 319: rocking chair, 320: hand tool,
  321: backpack, 322: limb, 323: pipe, 324: adversary, 325: soup, 326: pitcher, 327: turner,
  328: washcloth, 329: cardboard, 330: medicine, 331: basketball, 332: toast, 333: kayak,
  334: shredder, 335: peeler, 336: atomizer, 337: dumbbell, 338: bow, 339: electric cord,
  340: grape, 341: lemon, 342: shaver, 343: igniter, 344: beam, 345: paint roller, 346: bongo,
  347: cotton, 348: fastener, 349: drink, 350: lumber, 351: produce, 352: rule,
  353: the bulb of onion, 354: tank, 355: sign, 356: microphone, 357: scoop, 358: match, 359: file,
  360: pliers, 361: power saw, 362: trampoline, 363: grater, 364: shingle, 365: harvester,
  366: jug, 367: handbag, 368: cookie sheet, 369: baseball glove, 370: rose, 371: canoe,
  372: elephant, 373: grocery, 374: feeding bottle, 375: power shovel, 376: card, 377: tray,
  378: putty knife, 379: strawberry, 380: fire hose, 381: bin, 382: chocolate, 383: Crown,
  384: flour, 385: flame, 386: pesticide, 387: land line, 388: napkin, 389: blanket, 390: weight,
  391: vacuum, 392: air pump, 393: bathtub, 394: device, 395: rubbish, 396: balloon, 397: baton,
  398: ashcan, 399: golf club, 400: measuring cup, 401: tabular array, 402: tiller, 403: berry,
  404: sheet, 405: steak, 406: wagon, 407: bat, 408: vase, 409: scalpel, 410: bench,
  411: football game, 412: art, 413: hotdog, 414: raft, 415: assault rifle, 416: butter knife,
  417: jacket, 418: arrow, 419: shampoo, 420: waist belt, 421: truck bed, 422: ladle, 423: papers,
  424: twist, 425: urinal, 426: works, 427: pocket, 428: tub, 429: pea, 430: violin, 431: pasta,
  432: meter, 433: slide, 434: hedge, 435: object, 436: tricycle, 437: chain, 438: saw,
  439: mirror, 440: toothpaste, 441: sphygmomanometer, 442: tennis ball, 443: pumpkin, 444: crate,
  445: window frame, 446: watch, 447: mug, 448: dummy, 449: deer, 450: banana,
  451: electronic device, 452: whisk, 453: block (shape), 454: pestle, 455: sack, 456: microscope,
  457: canvas, 458: hook, 459: furniture, 460: contract, 461: oil, 462: construction paper,
  463: small balloon, 464: jet, 465: power drill, 466: bread dough, 467: baseball game, 468: light,
  469: picture, 470: car door, 471: scarf, 472: cargo, 473: sled, 474: power tool, 475: dip,
  476: doll, 477: tissue, 478: cabinet, 479: bean, 480: conducting wire, 481: curtain, 482: gift,
  483: bulldozer, 484: suit, 485: long thin stick, 486: lettuce, 487: javelin, 488: windshield,
  489: lid, 490: helicopter, 491: french fries, 492: pad, 493: cigar, 494: fish (food), 495: jam,
  496: hay bale, 497: garden hose, 498: bar (of soap), 499: spatula, 500: home plate, 501: mortar,
  502: garlic, 503: pumpkin (fruit), 504: wok, 505: prawn, 506: van, 507: candy, 508: spreader,
  509: monitor, 510: tennis racket, 511: pocket (hollow), 512: branchlet, 513: small hard fruit,
  514: buckle, 515: grave, 516: spindle, 517: food grain, 518: check, 519: tortilla, 520: stuffing,
  521: dishwasher, 522: plaster, 523: reaper, 524: trunk, 525: sample, 526: cigar lighter,
  527: wall socket, 528: letter, 529: rake, 530: spray gun, 531: gate, 532: grain, 533: pillow,
  534: roller, 535: booklet, 536: doorway, 537: seed, 538: mill, 539: clay,
  540: musical instrument, 541: chip (electronic), 542: automobile mechanic, 543: crop, 544: fur,
  545: cupcake, 546: seat, 547: comforter, 548: ladder, 549: drawer, 550: leash, 551: screen,
  552: bridal gown, 553: compact disk, 554: switch, 555: trailer, 556: jeep, 557: air hammer,
  558: punch, 559: stalk, 560: puck, 561: pie, 562: bark, 563: feather, 564: frame,
  565: hose (garment), 566: outdoors, 567: spear, 568: laundry, 569: picture frame, 570: jean,
  571: plug, 572: formula, 573: subdivision, 574: frost, 575: hand glass, 576: rabbit,
  577: drum sander, 578: backhoe, 579: vine, 580: wooden spoon, 581: water bottle, 582: poster,
  583: sugar, 584: sculpture, 585: drumstick (food), 586: golf ball, 587: boxing glove, 588: cocoa,
  589: powder, 590: pestle (heavy), 591: saliva, 592: American flag, 593: chewing gum,
  594: arts and crafts, 595: cash machine, 596: punching bag, 597: hedge trimmer, 598: hurdle,
  599: cleansing agent, 600: photograph, 601: puzzle, 602: counter, 603: harness, 604: bouquet,
  605: water faucet, 606: drawing, 607: snowplow, 608: bowling pin, 609: plastic bag, 610: ski,
  611: scissors hold, 612: present, 613: luggage compartment, 614: rack, 615: Frisbee, 616: ramp,
  617: chemical, 618: spectacles, 619: knob, 620: hog, 621: avocado, 622: whistle,
  623: mortar (masonry), 624: lance, 625: part, 626: canvass, 627: cement, 628: pastry, 629: cock,
  630: stretcher, 631: fleece, 632: bolt, 633: triangle, 634: power cord, 635: gas tank,
  636: collar, 637: package, 638: rocket, 639: panel, 640: vote, 641: domestic ass, 642: vaccine,
  643: shaving foam, 644: ink, 645: jewelry, 646: instrument, 647: measuring stick, 648: calf,
  649: pancake, 650: boot, 651: aerosol, 652: lollipop, 653: nut, 654: deck, 655: claw, 656: wax,
  657: eyelash, 658: clock, 659: shopping cart, 660: thermometer, 661: bottle opener, 662: salt,
  663: hot dog, 664: walking stick, 665: lion, 666: pottery, 667: sausage, 668: hoist,
  669: canister, 670: doorframe, 671: gym shoe, 672: circuit board, 673: sport utility,
  674: noodle, 675: locker, 676: telescope, 677: camel, 678: crown (wreath), 679: stone, 680: toe,
  681: sealant, 682: epoxy, 683: gurney, 684: boodle, 685: straw, 686: curler, 687: teapot,
  688: pan, 689: spray, 690: map, 691: puppy, 692: light bulb, 693: paper towel,
  694: coloring book, 695: leather, 696: property, 697: hypodermic syringe, 698: peanut butter,
  699: clamp, 700: hammock, 701: pick, 702: contact, 703: sewing needle, 704: square,
  705: chopping board, 706: stadium, 707: milking machine, 708: circuit, 709: voice, 710: putty,
  711: battery, 712: metro, 713: softball, 714: coat, 715: base, 716: small thin stick,
  717: butterfly, 718: tarpaulin, 719: pill, 720: shower, 721: riding mower, 722: skirt,
  723: elevator, 724: tabletop, 725: undertaking, 726: hobby, 727: sheet (paper),
  728: flower arrangement, 729: float, 730: ball (sphere), 731: butcher knife, 732: spinning wheel,
  733: steel, 734: herb, 735: hoop, 736: light (radiation), 737: peg, 738: bull, 739: buffer,
  740: doorknob, 741: umbrella, 742: target, 743: cap, 744: bloom, 745: magazine, 746: brassiere,
  747: pepper, 748: swab (cotton), 749: equipment, 750: blazer, 751: Gallus gallus, 752: garbage,
  753: turkey, 754: eyeliner, 755: gym mat, 756: framework, 757: snake, 758: club, 759: cracker,
  760: plastic wrap, 761: vegetable (plant), 762: helmet, 763: pad (paper), 764: cast, 765: turtle,
  766: frog, 767: Christmas bush, 768: dart, 769: spice, 770: countertop, 771: ring,
  772: can opener, 773: loom, 774: bow and arrow, 775: kabob, 776: straw (tube), 777: watermelon,
  778: medical specialty, 779: machinery, 780: fishnet, 781: coffin, 782: at-bat, 783: duck,
  784: jigsaw puzzle, 785: cutter, 786: short ribs, 787: cell division spindle, 788: mast,
  789: belt, 790: basketball game, 791: washer, 792: handkerchief, 793: air conditioner, 794: gap,
  795: barrel, 796: part (relation), 797: circular, 798: trailer truck, 799: dessert, 800: knot,
  801: touch screen, 802: banana tree, 803: pouch, 804: hinge, 805: gauze, 806: none, 807: grout,
  808: stirrer, 809: pruner, 810: nailfile, 811: bow instruments, 812: side, 813: pastry (baked),
  814: nothing, 815: spaghetti, 816: post, 817: nut (fastener), 818: fireplace, 819: alcohol,
  820: chip (potato), 821: award, 822: whetstone, 823: juice, 824: dish bowl, 825: cab, 826: vent,
  827: lever, 828: wineglass, 829: committee, 830: memorial, 831: plumbing, 832: popcorn,
  833: insecticide, 834: marking, 835: air cushion, 836: automatic rifle, 837: gauge, 838: paw,
  839: bell, 840: Rollerblade, 841: motion-picture camera, 842: blade, 843: power mower,
  844: ship deck, 845: wallboard, 846: brass, 847: edible corn, 848: belonging,
  849: peeler (worker), 850: honey, 851: outside, 852: rat, 853: doughnut, 854: banner, 855: lace,
  856: toenail, 857: cap (lid), 858: matchbox, 859: pedestal, 860: stove, 861: pea pod,
  862: solar array, 863: insulating material, 864: wagon (toy), 865: liquor, 866: mailbox,
  867: emery paper, 868: sprinkler, 869: mandrel, 870: fan, 871: peach, 872: bead, 873: music,
  874: cereal, 875: injection, 876: refrigerator, 877: crib, 878: teddy, 879: chopstick,
  880: badge, 881: motor, 882: CPU board, 883: trail bike, 884: vehicle window, 885: punch bag,
  886: seal, 887: knife weapon, 888: beer bottle, 889: champagne, 890: necklace, 891: coffee bean,
  892: number, 893: trimmer, 894: paddle, 895: garment, 896: aroma, 897: water pump,
  898: remote control, 899: kitten, 900: mouse, 901: stool, 902: nipple, 903: disk drive,
  904: petal, 905: kangaroo, 906: kettle, 907: mouse (rodent), 908: drill press, 909: bracelet,
  910: desktop computer, 911: uniform, 912: mushroom, 913: shell, 914: packet, 915: television,
  916: computer keyboard, 917: tortilla chip, 918: ballot, 919: donkey, 920: carton, 921: artwork,
  922: plywood, 923: tiger, 924: loaf of bread, 925: greens, 926: figurine, 927: meal,
  928: mixing bowl, 929: soda can, 930: blueprint, 931: feline, 932: dolphin, 933: plug (stopper),
  934: letter (character), 935: corncob, 936: onion, 937: varnish, 938: cucumber, 939: case,
  940: paper plate, 941: computer monitor, 942: squeegee, 943: sailboat, 944: common pepper,
  945: clothesline, 946: bear, 947: coffee cup, 948: QWERTY keyboard, 949: megaphone,
  950: sniper rifle, 951: plier, 952: blind, 953: strainer, 954: clip, 955: turkey (food),
  956: mascara, 957: campfire, 958: paper money, 959: battery (artillery), 960: alpaca,
  961: opening, 962: cross, 963: nog, 964: cream (milk), 965: carving, 966: key (keyboard),
  967: thresher, 968: spade, 969: base metal, 970: wrapping, 971: chart, 972: lobster,
  973: target area, 974: wooden spoon (prize), 975: tank (vehicle), 976: teacup, 977: workbench,
  978: machine gun, 979: grill, 980: golfcart, 981: wreath, 982: toy, 983: voltmeter, 984: scooter,
  985: herb (plant), 986: measuring instrument, 987: applicator, 988: test tube, 989: coconut,
  990: bull (policeman), 991: iron, 992: page, 993: bow tie, 994: beef, 995: drygoods,
  996: toothpick, 997: wrapping paper, 998: dump truck, 999: wallet
}
verbs: {
  0: adjusting, 1: admiring, 2: aiming, 3: applauding, 4: applying, 5: apprehending, 6: arching,
  7: arranging, 8: arresting, 9: asking, 10: assembling, 11: attaching, 12: attacking,
  13: autographing, 14: baking, 15: bandaging, 16: baptizing, 17: barbecuing, 18: bathing,
  19: begging, 20: biting, 21: blocking, 22: boarding, 23: bothering, 24: bouncing, 25: braiding,
  26: breaking, 27: brewing, 28: browsing, 29: brushing, 30: buckling, 31: building,
  32: bulldozing, 33: burning, 34: burying, 35: buttering, 36: butting, 37: buttoning, 38: buying,
  39: calling, 40: calming, 41: camping, 42: caressing, 43: carrying, 44: carting, 45: carving,
  46: catching, 47: chasing, 48: checking, 49: chewing, 50: chiseling, 51: chopping, 52: circling,
  53: clapping, 54: clawing, 55: cleaning, 56: clearing, 57: clenching, 58: climbing, 59: clinging,
  60: clipping, 61: coaching, 62: colliding, 63: coloring, 64: combing, 65: communicating,
  66: commuting, 67: competing, 68: complaining, 69: confronting, 70: constructing, 71: cooking,
  72: counting, 73: covering, 74: crafting, 75: cramming, 76: crashing, 77: crowning, 78: crushing,
  79: curling, 80: decorating, 81: deflecting, 82: descending, 83: destroying, 84: detaining,
  85: dialing, 86: dining, 87: dipping, 88: disciplining, 89: disembarking, 90: displaying,
  91: dissecting, 92: distracting, 93: distributing, 94: docking, 95: dousing, 96: dragging,
  97: drawing, 98: drenching, 99: drinking, 100: dripping, 101: driving, 102: dropping,
  103: drumming, 104: drying, 105: ducking, 106: dusting, 107: dyeing, 108: eating, 109: educating,
  110: ejecting, 111: embracing, 112: emerging, 113: emptying, 114: encouraging, 115: erasing,
  116: examining, 117: exercising, 118: exterminating, 119: extinguishing, 120: falling,
  121: farming, 122: fastening, 123: feeding, 124: fetching, 125: filling, 126: filming,
  127: fishing, 128: fixing, 129: flapping, 130: flexing, 131: flicking, 132: flinging,
  133: flipping, 134: floating, 135: flossing, 136: folding, 137: foraging, 138: fording,
  139: frisking, 140: frying, 141: fueling, 142: gambling, 143: gardening, 144: giggling,
  145: giving, 146: glaring, 147: gluing, 148: gnawing, 149: grilling, 150: grimacing,
  151: grinding, 152: guarding, 153: handcuffing, 154: hanging, 155: harvesting, 156: heaving,
  157: helping, 158: hitting, 159: hoisting, 160: hugging, 161: hunching, 162: hunting,
  163: hurling, 164: igniting, 165: ignoring, 166: imitating, 167: immersing, 168: inflating,
  169: injecting, 170: inserting, 171: installing, 172: instructing, 173: interrogating,
  174: interviewing, 175: juggling, 176: jumping, 177: kicking, 178: kissing, 179: kneading,
  180: kneeling, 181: knocking, 182: lacing, 183: landing, 184: lapping, 185: lathering,
  186: launching, 187: leading, 188: leaning, 189: leaping, 190: lecturing, 191: licking,
  192: lifting, 193: lighting, 194: loading, 195: locking, 196: making, 197: manicuring,
  198: mashing, 199: massaging, 200: measuring, 201: mending, 202: microwaving, 203: milking,
  204: mining, 205: moistening, 206: moisturizing, 207: molding, 208: mopping, 209: mowing,
  210: nagging, 211: nailing, 212: nipping, 213: nuzzling, 214: offering, 215: opening,
  216: operating, 217: packaging, 218: packing, 219: painting, 220: panhandling, 221: parachuting,
  222: pasting, 223: patting, 224: paying, 225: pedaling, 226: peeing, 227: peeling,
  228: performing, 229: phoning, 230: photographing, 231: picking, 232: piloting, 233: pinching,
  234: pinning, 235: pitching, 236: placing, 237: planting, 238: plowing, 239: plummeting,
  240: plunging, 241: poking, 242: pooing, 243: potting, 244: pouncing, 245: pouring,
  246: practicing, 247: preaching, 248: pressing, 249: pricking, 250: providing, 251: pruning,
  252: prying, 253: puckering, 254: pulling, 255: pumping, 256: punching, 257: punting,
  258: pushing, 259: putting, 260: raking, 261: ramming, 262: reading, 263: reassuring,
  264: recording, 265: recovering, 266: rehabilitating, 267: releasing, 268: repairing,
  269: resting, 270: restraining, 271: retrieving, 272: riding, 273: rinsing, 274: rocking,
  275: rotting, 276: rowing, 277: rubbing, 278: saluting, 279: saying, 280: scolding,
  281: scooping, 282: scraping, 283: scratching, 284: scrubbing, 285: sealing, 286: selling,
  287: serving, 288: sewing, 289: shaking, 290: sharpening, 291: shaving, 292: shearing,
  293: shelling, 294: shelving, 295: shooting, 296: shopping, 297: shouting, 298: shoveling,
  299: shredding, 300: shushing, 301: signaling, 302: signing, 303: sitting, 304: skating,
  305: sketching, 306: skipping, 307: slapping, 308: slicing, 309: sliding, 310: slipping,
  311: slouching, 312: smashing, 313: smearing, 314: smelling, 315: sniffing, 316: snuggling,
  317: soaking, 318: socializing, 319: sowing, 320: spanking, 321: speaking, 322: spearing,
  323: spilling, 324: spinning, 325: spitting, 326: splashing, 327: spraying, 328: spreading,
  329: sprinkling, 330: spying, 331: squeezing, 332: squinting, 333: stacking, 334: stapling,
  335: staring, 336: steering, 337: stirring, 338: stitching, 339: strapping, 340: stretching,
  341: striking, 342: stripping, 343: stroking, 344: stuffing, 345: stumbling, 346: subduing,
  347: submerging, 348: sucking, 349: surfing, 350: sweeping, 351: swinging, 352: tackling,
  353: talking, 354: taping, 355: tasting, 356: tattooing, 357: teaching, 358: tearing,
  359: throwing, 360: tickling, 361: tilling, 362: tilting, 363: tipping, 364: towing,
  365: training, 366: trimming, 367: tripping, 368: tugging, 369: tuning, 370: turning,
  371: twirling, 372: twisting, 373: tying, 374: typing, 375: uncorking, 376: unloading,
  377: unlocking, 378: unpacking, 379: unplugging, 380: unveiling, 381: urinating, 382: vacuuming,
  383: vaulting, 384: videotaping, 385: wading, 386: wagging, 387: washing, 388: watering,
  389: waving, 390: waxing, 391: weeding, 392: weighing, 393: welding, 394: wetting, 395: wheeling,
  396: whipping, 397: whisking, 398: whistling, 399: winking, 400: wiping, 401: working,
  402: wrapping, 403: wringing, 404: wrinkling, 405: writing, 406: yanking
}
combinations:
  person: [adjusting, admiring, aiming, applauding, applying, apprehending, arching, arresting,
    asking, assembling, attaching, attacking, autographing, baking, bandaging, baptizing, bathing,
    begging, biting, blocking, bothering, bouncing, breaking, brewing, brushing, buckling,
    building, burning, butting, buying, calming, camping, caressing, carrying, carving, catching,
    chasing, checking, circling, clawing, cleaning, clinging, clipping, coaching, combing,
    communicating, competing, complaining, confronting, constructing, counting, covering, crafting,
    cramming, crashing, crowning, crushing, decorating, deflecting, descending, destroying,
    detaining, dipping, disciplining, displaying, dissecting, distracting, distributing, docking,
    dousing, dragging, drawing, drenching, drinking, dripping, dropping, drying, ducking, dyeing,
    eating, educating, ejecting, embracing, emptying, encouraging, examining, exercising,
    exterminating, extinguishing, falling, fastening, feeding, fetching, filling, filming, fishing,
    fixing, flexing, flicking, flinging, flipping, flossing, frisking, giggling, giving, glaring,
    gluing, grimacing, grinding, guarding, handcuffing, hanging, harvesting, heaving, helping,
    hitting, hoisting, hugging, hurling, ignoring, imitating, injecting, inserting, installing,
    instructing, interrogating, interviewing, jumping, kicking, kissing, kneading, knocking,
    lathering, leading, leaning, leaping, lecturing, licking, lifting, lighting, loading, making,
    mashing, massaging, measuring, microwaving, milking, moistening, moisturizing, molding,
    nagging, nailing, nipping, offering, opening, operating, packing, painting, panhandling,
    pasting, patting, paying, pedaling, peeing, performing, picking, piloting, pinching, pinning,
    placing, planting, plunging, poking, potting, pouncing, pouring, practicing, preaching,
    pressing, pricking, providing, pulling, pumping, punching, pushing, putting, ramming,
    reassuring, recording, recovering, rehabilitating, releasing, repairing, resting, restraining,
    riding, rinsing, rocking, rotting, rowing, rubbing, saluting, saying, scolding, scooping,
    scraping, scratching, sealing, selling, serving, shaking, shaving, shooting, shopping,
    shouting, shushing, signaling, signing, sitting, sketching, slapping, sliding, slouching,
    smashing, smearing, smelling, sniffing, snuggling, soaking, socializing, sowing, spanking,
    speaking, spearing, spilling, spinning, spitting, splashing, spraying, spreading, sprinkling,
    spying, squeezing, stacking, stapling, staring, strapping, stretching, striking, stripping,
    stroking, stuffing, stumbling, subduing, submerging, sucking, swinging, tackling, talking,
    taping, tattooing, teaching, throwing, tickling, tilting, tipping, training, trimming,
    tripping, tugging, tuning, turning, twirling, twisting, tying, uncorking, unloading, unlocking,
    unveiling, urinating, vaulting, videotaping, wagging, washing, watering, waxing, weeding,
    weighing, wetting, wheeling, winking, wiping, working, wrapping, yanking]
  paper: [adjusting, applying, arranging, assembling, attaching, autographing, biting, breaking,
    brushing, burning, buttering, carving, chiseling, clipping, coloring, counting, covering,
    crafting, crushing, decorating, destroying, displaying, distributing, dripping, dropping,
    emptying, erasing, examining, fastening, fixing, flicking, flinging, flipping, folding, giving,
    gluing, helping, igniting, inserting, lacing, lifting, making, measuring, mending, moistening,
    molding, nailing, operating, packaging, packing, painting, pasting, peeling, pinning, placing,
    poking, pouring, practicing, pricking, providing, putting, reading, rubbing, scratching,
    sealing, shredding, signing, sketching, slicing, smearing, sprinkling, spying, squinting,
    stacking, stapling, staring, taping, tearing, throwing, turning, unpacking, unveiling, waving,
    wetting, working, wrapping, writing]
  car: [admiring, applying, assembling, attaching, attacking, autographing, blocking, boarding,
    bothering, bouncing, breaking, brushing, buckling, building, burning, butting, buying, camping,
    carting, checking, cleaning, clinging, colliding, commuting, covering, cramming, crashing,
    crushing, descending, destroying, displaying, dousing, drawing, driving, drying, dusting,
    ejecting, extinguishing, falling, fastening, filling, filming, fixing, flipping, fording,
    fueling, gluing, grinding, guarding, heaving, hitting, hoisting, hunching, inserting,
    installing, kicking, kissing, leaning, leaping, lifting, loading, locking, making, measuring,
    mending, mopping, nailing, opening, operating, packing, painting, panhandling, photographing,
    placing, plowing, pooing, pouring, practicing, prying, pulling, pumping, pushing, putting,
    ramming, repairing, resting, riding, rinsing, scraping, scratching, scrubbing, selling,
    shoveling, shredding, sketching, smashing, smearing, spilling, spinning, splashing, spraying,
    staring, steering, strapping, striking, stripping, submerging, taping, tipping, tripping,
    tuning, turning, unloading, unlocking, unpacking, unveiling, urinating, vacuuming, vaulting,
    washing, welding, wetting, wheeling, wiping, working, wrapping]
  wall: [aiming, applying, assembling, attaching, attacking, bouncing, breaking, brushing,
    building, bulldozing, butting, carrying, chiseling, cleaning, climbing, clinging, coloring,
    constructing, covering, decorating, destroying, dousing, dusting, erasing, examining,
    extinguishing, fastening, filling, fixing, flicking, flipping, gluing, grinding, hanging,
    hitting, hugging, hurling, inserting, installing, jumping, kicking, knocking, leaning, leaping,
    licking, measuring, mending, nailing, offering, painting, pasting, peeing, photographing,
    pinning, placing, pressing, prying, punching, pushing, putting, repairing, resting, rinsing,
    scraping, scratching, scrubbing, sealing, shelving, signing, sitting, sketching, sliding,
    slouching, smashing, smearing, spraying, spreading, stapling, stripping, taping, tearing,
    throwing, trimming, tying, unveiling, urinating, vacuuming, vaulting, washing, welding,
    wetting, wiping, working, wrapping, writing, yanking]
  knife: [arranging, assembling, attacking, breaking, buttering, carving, chopping, cleaning,
    clearing, clenching, cooking, crafting, crushing, decorating, deflecting, dissecting, dripping,
    drying, emptying, farming, filling, fixing, grinding, guarding, harvesting, helping, igniting,
    inserting, installing, interrogating, juggling, licking, making, mashing, mending, nipping,
    opening, peeling, poking, practicing, prying, putting, repairing, scooping, scraping,
    scrubbing, sharpening, shaving, shredding, slicing, smearing, spreading, stirring, stitching,
    stripping, trimming, uncorking, unlocking, washing, wiping]
  wood: [adjusting, applying, assembling, attaching, breaking, brushing, building, burning,
    carrying, carting, carving, checking, chewing, chiseling, chopping, clawing, clearing,
    clinging, constructing, covering, decorating, dipping, displaying, dousing, dragging, drying,
    dyeing, extinguishing, fastening, fetching, filling, fixing, folding, gluing, grinding,
    hoisting, igniting, inserting, installing, kneeling, knocking, leaning, lighting, loading,
    making, measuring, mending, moistening, molding, nailing, packaging, painting, pasting,
    placing, poking, pressing, prying, repairing, rubbing, scraping, scrubbing, sealing, selling,
    shaking, sharpening, shoveling, shredding, sitting, slicing, smashing, smearing, smelling,
    spraying, spreading, stacking, stapling, stripping, stroking, taping, tilting, trimming, tying,
    unloading, unpacking, vacuuming, wiping, working, wrapping]
  rope: [adjusting, arranging, assembling, attaching, attacking, braiding, breaking, building,
    burying, clenching, climbing, clinging, constructing, decorating, descending, docking,
    dragging, dropping, ducking, ejecting, fastening, fishing, fording, gluing, gnawing, hanging,
    heaving, helping, hoisting, installing, loading, measuring, mending, mining, nailing, pulling,
    sealing, shouting, skipping, sliding, stitching, strapping, swinging, throwing, tugging,
    twirling, tying, unpacking, whipping, wrapping, yanking]
  bicycle: [adjusting, assembling, attaching, attacking, blocking, carrying, carting, checking,
    cleaning, coaching, commuting, crashing, descending, dragging, exercising, falling, fastening,
    fixing, flipping, fording, hanging, hoisting, hunching, immersing, inserting, lifting, loading,
    locking, making, measuring, mending, operating, packaging, paying, pedaling, placing,
    practicing, prying, pulling, pumping, pushing, repairing, resting, riding, scrubbing,
    shredding, splashing, steering, submerging, taping, tilting, tipping, turning, unloading,
    unlocking, unpacking, welding, wheeling]
  box: [applying, arranging, assembling, attaching, autographing, blocking, burning, burying,
    buying, carrying, carting, checking, clipping, constructing, covering, crafting, cramming,
    crushing, decorating, destroying, displaying, distributing, dragging, drawing, drinking,
    dropping, dusting, eating, emptying, extinguishing, farming, fastening, filling, folding,
    giving, gluing, guarding, heaving, hoisting, hunching, igniting, inserting, installing,
    kicking, lacing, lifting, loading, measuring, mending, microwaving, molding, nailing, offering,
    opening, packaging, packing, pasting, paying, peeling, picking, placing, planting, poking,
    potting, pouring, providing, prying, pulling, pumping, pushing, putting, reading, repairing,
    resting, retrieving, rinsing, scooping, sealing, selling, shaking, shelving, shooting, sitting,
    sketching, sliding, smashing, sowing, spilling, spraying, stacking, stapling, strapping,
    taping, tearing, tilting, tying, unloading, unpacking, unveiling, vaulting, weighing, wheeling,
    wrapping]
  fabric: [admiring, applying, arranging, assembling, attaching, bathing, braiding, browsing,
    brushing, burning, buttoning, cleaning, clipping, coloring, constructing, covering, crafting,
    curling, decorating, dipping, displaying, dissecting, distributing, dragging, drying, dusting,
    dyeing, fastening, fixing, folding, giving, gluing, hanging, helping, hoisting, immersing,
    inserting, kneading, lacing, lathering, making, manicuring, measuring, mending, moistening,
    moisturizing, molding, nailing, opening, operating, painting, pasting, pinching, pinning,
    plunging, pouring, pressing, pricking, pulling, putting, repairing, rinsing, rubbing, scraping,
    scratching, scrubbing, sealing, sewing, shopping, smashing, smearing, smelling, soaking,
    spinning, squeezing, stapling, stitching, strapping, stretching, stripping, stuffing, taping,
    tearing, trimming, twisting, tying, vacuuming, washing, waving, wetting, wiping, wrapping,
    wringing]
  brush: [adjusting, applying, arranging, attaching, bathing, brushing, building, buttering,
    carving, cleaning, coloring, combing, constructing, crafting, curling, decorating, dipping,
    drawing, dusting, exterminating, fixing, gluing, installing, lathering, making, manicuring,
    mashing, mending, moisturizing, painting, pasting, practicing, putting, repairing, rinsing,
    rubbing, scooping, scraping, scratching, scrubbing, shaving, sketching, smearing, spreading,
    stripping, sweeping, tattooing, washing, wetting]
  food: [admiring, arranging, assembling, barbecuing, biting, brewing, browsing, brushing, burning,
    buttering, buying, carrying, carting, checking, chewing, chopping, cleaning, covering,
    crafting, cramming, crushing, decorating, dining, dipping, displaying, distributing, dropping,
    eating, emptying, farming, feeding, fetching, filling, fixing, folding, fording, frying,
    giving, gnawing, grilling, grimacing, grinding, helping, hunching, immersing, kneading,
    licking, loading, making, mashing, measuring, microwaving, moistening, molding, nipping,
    offering, packaging, packing, pasting, patting, paying, peeing, peeling, placing, poking,
    pouring, practicing, providing, putting, rinsing, rubbing, scooping, scraping, sealing,
    selling, serving, shelling, shelving, shopping, shredding, slicing, smearing, smelling,
    sniffing, spitting, spraying, spreading, sprinkling, squeezing, staring, stirring, stuffing,
    sucking, tasting, tearing, twirling, unloading, unpacking, urinating, washing, weighing,
    whisking, wiping, working, wrapping, wringing]
  book: [admiring, arranging, autographing, browsing, burning, buying, carrying, chewing, coloring,
    cramming, displaying, distributing, drawing, flipping, giggling, giving, gluing, gnawing,
    helping, hugging, hunching, juggling, making, measuring, mending, nailing, opening, operating,
    packaging, packing, pasting, placing, practicing, providing, prying, pulling, putting, reading,
    repairing, resting, selling, shelving, shredding, signing, sitting, sketching, smelling,
    sniffing, squinting, stacking, staring, tearing, twirling, unpacking, wiping, working,
    wrapping, writing]
  bowl: [arranging, attaching, baking, breaking, brushing, buttering, carrying, cleaning, cooking,
    covering, crafting, decorating, drenching, drinking, dripping, eating, emptying, farming,
    feeding, fetching, filling, frying, giggling, gluing, grinding, hunching, igniting, inserting,
    lapping, licking, loading, making, manicuring, mashing, mending, microwaving, milking, mining,
    molding, offering, packaging, packing, painting, placing, planting, pooing, potting, pouring,
    providing, putting, rinsing, scooping, scraping, scrubbing, smashing, smearing, soaking,
    spilling, spitting, splashing, sprinkling, stacking, stirring, submerging, tasting, tipping,
    washing, wetting, whisking, wiping]
  pen: [applying, biting, chewing, coloring, crafting, decorating, dipping, drawing, examining,
    fixing, gnawing, helping, inserting, making, measuring, offering, poking, pressing, providing,
    prying, putting, scratching, signaling, signing, sketching, taping, tattooing, tilting,
    twirling, writing]
  baseball: [aiming, autographing, bouncing, breaking, catching, dropping, ducking, ejecting,
    flinging, hitting, hurling, juggling, pitching, practicing, releasing, throwing]
  telephone: [adjusting, calling, checking, clenching, communicating, complaining, cramming,
    crushing, dialing, displaying, docking, giggling, glaring, grimacing, inserting, locking,
    offering, operating, phoning, photographing, picking, pressing, prying, putting, repairing,
    shouting, sketching, smashing, sniffing, speaking, spilling, spying, squinting, staring,
    talking, unplugging, writing]
  horse: [admiring, bandaging, bathing, bothering, bouncing, braiding, brushing, buckling, burying,
    caressing, catching, chasing, checking, climbing, clinging, clipping, descending, dissecting,
    dragging, driving, ducking, examining, falling, farming, fastening, feeding, fording, grinding,
    hoisting, injecting, inserting, lathering, leading, lifting, loading, milking, nailing,
    nuzzling, patting, photographing, plowing, practicing, pulling, putting, reassuring, recording,
    restraining, riding, rinsing, scrubbing, slapping, strapping, striking, stroking, stumbling,
    taping, tilling, tilting, trimming, tripping, tugging, turning, tying, unloading, vaulting,
    wheeling, whipping, wrapping, yanking]
  flower: [admiring, applying, arranging, bathing, buying, caressing, carrying, clipping, counting,
    crafting, crushing, decorating, dipping, displaying, drawing, dropping, drying, farming,
    folding, foraging, giving, gluing, harvesting, immersing, jumping, moistening, nipping,
    offering, pasting, peeing, photographing, picking, pinning, placing, planting, potting,
    pressing, providing, pruning, putting, selling, shelving, sketching, smelling, sniffing,
    soaking, taping, trimming, tying, watering, wrapping]
  boat: [admiring, assembling, attaching, boarding, building, burning, carrying, cleaning,
    clinging, constructing, covering, crafting, descending, disembarking, docking, dragging,
    driving, dropping, emerging, emptying, fastening, fixing, flipping, floating, fueling,
    hoisting, immersing, inflating, inserting, jumping, leaning, leaping, loading, mending,
    operating, painting, pedaling, piloting, plummeting, pulling, pumping, pushing, repairing,
    riding, rocking, rowing, scraping, signaling, sketching, sliding, soaking, splashing, spraying,
    steering, stripping, tilting, tipping, towing, turning, tying, unloading, videotaping, welding,
    yanking]
  bottle: [adjusting, applying, arranging, attaching, breaking, building, buying, carrying,
    checking, chewing, cleaning, constructing, crushing, dipping, displaying, drenching, drinking,
    dripping, dropping, emptying, exterminating, fastening, feeding, fetching, filling, flinging,
    giving, heaving, hurling, igniting, inflating, injecting, juggling, kicking, launching,
    lighting, measuring, microwaving, milking, moisturizing, opening, packaging, painting, pasting,
    patting, paying, peeing, picking, placing, pouring, pressing, pricking, providing, prying,
    pumping, putting, rinsing, scooping, scrubbing, sealing, selling, shaking, shelving, sketching,
    smearing, smelling, sniffing, spilling, spinning, splashing, spraying, sprinkling, squeezing,
    stripping, sucking, taping, tasting, throwing, tilting, tipping, tripping, twisting, tying,
    uncorking, urinating, washing, watering, wetting, wrapping, wringing, yanking]
  camera: [adjusting, admiring, aiming, attaching, checking, covering, displaying, docking,
    dusting, examining, fastening, filming, flexing, giggling, inserting, installing, loading,
    measuring, operating, packing, photographing, placing, pressing, prying, shopping, sketching,
    spitting, spying, squinting, strapping, taping, tilting, unpacking]
  pencil: [applying, assembling, attaching, biting, breaking, brushing, building, chewing,
    clenching, coloring, crafting, decorating, drawing, erasing, gnawing, helping, installing,
    making, measuring, moistening, operating, practicing, pricking, rubbing, scratching,
    sharpening, sketching, smearing, taping, tying, writing]
  ball: [aiming, autographing, biting, bouncing, carrying, catching, chasing, clenching, counting,
    crushing, decorating, deflecting, drawing, dropping, ducking, eating, examining, flinging,
    folding, giving, gluing, grimacing, heaving, hitting, hugging, hunching, hurling, inflating,
    juggling, kicking, kneeling, lifting, mashing, measuring, molding, pasting, picking, pitching,
    placing, plunging, poking, pouncing, practicing, pressing, pumping, punting, pushing,
    releasing, scooping, sitting, sliding, slouching, smashing, squeezing, stacking, striking,
    stuffing, swinging, taping, throwing, tripping, twirling]
  tree: [admiring, applying, attaching, bulldozing, burning, burying, carting, carving, chiseling,
    chopping, clearing, climbing, clinging, clipping, covering, crafting, crashing, crushing,
    decorating, descending, distributing, dousing, dragging, drawing, ducking, eating, embracing,
    extinguishing, falling, farming, fastening, fetching, flinging, grinding, hanging, harvesting,
    hitting, hoisting, hugging, igniting, inserting, kicking, leaning, measuring, peeing, peeling,
    photographing, picking, pinning, planting, pruning, prying, raking, resting, scraping,
    shoveling, shredding, sitting, sketching, sliding, smashing, smelling, spraying, stripping,
    swinging, throwing, trimming, tying, urinating, videotaping, watering, working, wrapping,
    yanking]
  bucket: [bathing, building, burying, carrying, cleaning, decorating, distributing, dragging,
    drenching, dripping, dropping, drumming, eating, emptying, extinguishing, farming, feeding,
    fetching, filling, flinging, gardening, harvesting, heaving, hoisting, lifting, lighting,
    loading, mashing, milking, mining, mopping, opening, peeing, plunging, poking, potting,
    pouring, providing, pulling, pumping, putting, raking, retrieving, rinsing, scooping,
    scrubbing, smashing, smearing, soaking, sowing, spilling, spitting, splashing, spreading,
    sprinkling, stacking, stirring, throwing, tilting, tipping, unloading, urinating, washing,
    watering, wetting, wheeling]
  dog: [admiring, bandaging, bathing, biting, bothering, brushing, buckling, calming, caressing,
    carrying, carting, chasing, checking, clipping, disciplining, displaying, distracting,
    dragging, drawing, drying, embracing, emptying, examining, feeding, fetching, flinging,
    frisking, giving, gluing, guarding, hanging, hoisting, hugging, hurling, imitating, injecting,
    instructing, interrogating, juggling, kicking, kissing, leading, measuring, nipping, nuzzling,
    offering, patting, photographing, placing, poking, providing, reassuring, restraining, rinsing,
    rocking, rubbing, scolding, scratching, shaving, shearing, shushing, signaling, snuggling,
    socializing, spitting, staring, strapping, stroking, tackling, talking, taping, teaching,
    throwing, tickling, training, trimming, tripping, tugging, unpacking, washing, weighing,
    wetting, yanking]
  door: [assembling, attaching, breaking, building, checking, chiseling, cleaning, decorating,
    destroying, ducking, dusting, fastening, fixing, grinding, guarding, hanging, inserting,
    installing, kicking, knocking, leaning, leaping, locking, making, mending, nailing, opening,
    painting, peeing, placing, practicing, prying, pushing, putting, repairing, sealing, signing,
    smashing, spilling, spraying, sprinkling, stripping, taping, unlocking, urinating, vacuuming,
    welding, wetting, wiping]
  hose: [adjusting, aiming, applying, assembling, attaching, bathing, building, cleaning, clearing,
    constructing, dragging, drenching, drinking, ejecting, emptying, exterminating, extinguishing,
    farming, fetching, filling, fixing, fueling, grinding, heaving, immersing, inflating,
    installing, mining, moistening, operating, placing, pouring, providing, pumping, repairing,
    rinsing, sealing, smearing, spraying, sprinkling, stripping, submerging, taping, tripping,
    vacuuming, washing, watering, wetting, wrapping]
  glue: [applying, arranging, assembling, attaching, brushing, crafting, decorating, dipping,
    fastening, filling, fixing, gluing, installing, making, mending, moistening, pasting, pumping,
    repairing, scraping, sealing, smearing, sniffing, spilling, spreading, squeezing, tuning,
    wetting]
  machine: [adjusting, assembling, attaching, building, buttering, carting, checking, cleaning,
    clearing, crushing, destroying, dissecting, dousing, drying, dusting, emptying, examining,
    farming, fastening, filling, fixing, grinding, harvesting, hoisting, inflating, injecting,
    inserting, installing, loading, making, manicuring, mashing, measuring, mending, mining,
    nailing, operating, painting, paying, pedaling, placing, planting, pouring, pressing,
    providing, prying, pushing, repairing, rowing, scrubbing, sealing, sewing, sharpening,
    shelving, shredding, slouching, sowing, spinning, stitching, stripping, tattooing, tilling,
    tilting, trimming, tuning, unloading, unpacking, unveiling, vacuuming, washing, weighing,
    wetting, working]
  syringe: [adjusting, applying, checking, crafting, examining, feeding, filling, injecting,
    inserting, loading, pricking, sealing]
  plant: [admiring, arranging, brushing, burning, burying, buying, carrying, carving, checking,
    chewing, clearing, clipping, constructing, covering, crushing, decorating, dissecting,
    distributing, dousing, dragging, drying, dusting, eating, emptying, farming, foraging, giving,
    gluing, gnawing, grimacing, hanging, harvesting, hitting, injecting, installing, loading,
    making, mashing, measuring, moistening, mowing, packaging, packing, photographing, picking,
    pinching, placing, planting, potting, providing, pruning, putting, scraping, selling,
    shredding, sketching, slicing, smelling, spraying, sprinkling, spying, stacking, submerging,
    taping, tilting, trimming, unloading, urinating, watering, wheeling, working]
  meat: [barbecuing, biting, brushing, carting, carving, chewing, chopping, cooking, dining,
    dipping, dissecting, dragging, drying, eating, emptying, feeding, filling, frying, gnawing,
    grilling, grinding, hanging, injecting, kneading, making, mashing, measuring, microwaving,
    packaging, packing, patting, paying, placing, pricking, punching, putting, rinsing, rubbing,
    scraping, sealing, selling, shopping, shredding, slicing, smelling, sniffing, soaking,
    spraying, sprinkling, stirring, stripping, stuffing, tasting, trimming, twirling, tying,
    unpacking, weighing, wrapping]
  vacuum cleaner: [attaching, cleaning, clearing, drying, dusting, emptying, operating, pushing,
    repairing, sitting, vacuuming]
  fingernail: [applying, biting, chewing, clipping, gluing, gnawing, manicuring, moistening,
    moisturizing, nipping, peeling, pressing, prying, scratching, scrubbing, soaking, trimming]
  fish: [admiring, barbecuing, biting, browsing, buying, caressing, carrying, catching, chopping,
    cleaning, clipping, cooking, dipping, displaying, dissecting, drawing, drying, eating,
    emptying, farming, feeding, fetching, filling, fixing, flinging, frying, gnawing, grilling,
    hoisting, hunting, injecting, inserting, loading, measuring, moistening, patting, paying,
    peeling, placing, poking, releasing, retrieving, rinsing, scooping, scraping, selling,
    shopping, sketching, slapping, slicing, smelling, soaking, spearing, splashing, stripping,
    stroking, stuffing, subduing, throwing, tilting, trimming, unloading, washing, weighing,
    wrapping, yanking]
  plank: [adjusting, assembling, attaching, breaking, building, burying, carrying, chiseling,
    constructing, covering, falling, fastening, fixing, gluing, grinding, hanging, hoisting,
    installing, kicking, kneeling, loading, measuring, nailing, painting, peeing, placing, prying,
    repairing, scraping, scrubbing, sealing, sliding, smashing, spraying, stapling, steering,
    striking, taping, tipping, trimming, tripping, yanking]
  spoon: [applying, arranging, buttering, chewing, cooking, crushing, decorating, dipping,
    dripping, dropping, eating, emptying, feeding, filling, gnawing, licking, making, mashing,
    nipping, pouring, rinsing, scooping, scraping, slicing, smearing, spreading, sprinkling,
    stirring, tasting, tying]
  chair: [adjusting, admiring, arranging, assembling, attacking, building, carrying, carting,
    cleaning, constructing, crafting, decorating, deflecting, dragging, dusting, dyeing, ejecting,
    extinguishing, falling, flinging, folding, heaving, hitting, hoisting, hunching, kicking,
    lacing, leaning, lifting, loading, making, measuring, mending, molding, nailing, packing,
    painting, practicing, pulling, pushing, repairing, resting, rinsing, rocking, scrubbing,
    sitting, slouching, spinning, stacking, stapling, strapping, stroking, stumbling, throwing,
    tilting, tipping, unloading, vacuuming, wheeling, wiping, wrapping]
  airplane: [assembling, attaching, boarding, buckling, cleaning, clinging, crafting, descending,
    disembarking, dropping, extinguishing, falling, fastening, flipping, folding, fueling,
    inflating, jumping, loading, mending, operating, painting, patting, piloting, plummeting,
    plunging, pulling, putting, repairing, resting, signaling, spraying, steering, strapping,
    stumbling, unloading]
  sheep: [caressing, clipping, feeding, leading, milking, patting, shearing, stroking, trimming,
    unloading, vaulting, washing]
  cellular telephone: [adjusting, aiming, assembling, biting, buying, calling, checking, cleaning,
    complaining, dialing, displaying, docking, dropping, examining, fastening, fixing, giggling,
    glaring, hunching, locking, measuring, mending, offering, opening, operating, phoning,
    photographing, placing, pressing, prying, putting, reading, rubbing, shouting, smashing,
    speaking, spying, squinting, staring, talking, typing, unplugging, winking]
  truck: [assembling, boarding, buckling, burning, chasing, clearing, commuting, confronting,
    crushing, destroying, distributing, dragging, driving, emptying, extinguishing, fastening,
    fixing, flipping, fording, fueling, guarding, hoisting, hurling, igniting, installing, leaning,
    lifting, loading, measuring, packing, picking, plowing, pouring, pulling, pumping, pushing,
    repairing, riding, shoveling, spilling, steering, strapping, submerging, tilting, tugging,
    unloading, unpacking, yanking]
  dough: [baking, brushing, buttering, chiseling, cooking, crushing, dipping, filling, folding,
    frying, kneading, making, mashing, moistening, molding, patting, pinching, placing, poking,
    pressing, punching, pushing, scooping, scraping, slapping, smearing, spearing, spreading,
    sprinkling, squeezing, stretching, trimming, twirling, twisting, wrapping]
  stick: [applying, arranging, attaching, attacking, biting, blocking, building, burying, carrying,
    catching, checking, chewing, cleaning, clearing, climbing, constructing, cooking, counting,
    crushing, destroying, dipping, dissecting, dousing, dragging, drumming, eating, emptying,
    examining, farming, feeding, fetching, fording, fueling, gardening, gluing, grinding, guarding,
    harvesting, hitting, igniting, immersing, inserting, interrogating, lacing, lighting, loading,
    making, manicuring, mashing, measuring, mending, mining, nailing, pasting, poking, pressing,
    pricking, prying, pulling, pushing, raking, repairing, rinsing, rubbing, scooping, scraping,
    sharpening, signaling, smashing, smearing, smelling, sniffing, spanking, stacking, stirring,
    stitching, striking, stripping, stuffing, submerging, taping, tasting, tattooing, throwing,
    tuning, twirling, tying, unlocking, whipping, wrapping]
  hammer: [assembling, attaching, breaking, building, carving, checking, constructing, crafting,
    crushing, destroying, exterminating, fastening, fixing, grinding, hitting, installing, licking,
    lifting, making, mending, nailing, prying, repairing, smashing, spreading, striking, swinging,
    tearing, tilting, tuning]
  cup: [arranging, bathing, buttering, cleaning, counting, crushing, decorating, dipping,
    distributing, drawing, drenching, drinking, dripping, dropping, dusting, eating, emptying,
    examining, feeding, fetching, filling, giving, gluing, gnawing, grimacing, hanging, immersing,
    injecting, licking, making, measuring, microwaving, milking, molding, packaging, packing,
    painting, pasting, peeing, pinching, placing, poking, potting, pouring, providing, pumping,
    putting, rinsing, scooping, selling, shelving, smashing, smearing, smelling, spilling,
    spitting, sprinkling, stacking, stirring, stuffing, tasting, throwing, tipping, unpacking,
    washing, wetting, whisking]
  leaf: [arranging, carrying, checking, chewing, chopping, cleaning, clinging, clipping, counting,
    covering, cramming, decorating, dipping, drawing, drying, emptying, examining, flinging,
    folding, foraging, giggling, gluing, igniting, loading, mashing, pasting, picking, pinching,
    pruning, pulling, putting, raking, rinsing, scooping, shoveling, shredding, sniffing, soaking,
    stuffing, tearing, throwing, trimming, twisting, wetting, wheeling]
  apparel: [adjusting, admiring, attaching, browsing, buttoning, buying, carrying, checking,
    counting, covering, crafting, cramming, distributing, dragging, drying, dyeing, extinguishing,
    fastening, fetching, folding, hanging, immersing, lacing, loading, mending, moistening,
    packaging, packing, paying, picking, pinning, practicing, putting, releasing, rinsing,
    scraping, scrubbing, selling, sewing, shopping, smelling, sniffing, soaking, spilling,
    stitching, stripping, stuffing, taping, tearing, tilting, turning, twirling, unpacking,
    unveiling, washing, wetting, wheeling, wrapping, wringing]
  scraper: [applying, attaching, brushing, carving, cleaning, clearing, decorating, examining,
    fixing, mending, peeling, prying, repairing, rubbing, scooping, scraping, scratching,
    scrubbing, spreading, stirring, stripping, tearing, weeding]
  screwdriver: [adjusting, assembling, attaching, breaking, building, constructing, fastening,
    fixing, grinding, hunching, installing, locking, mending, opening, operating, prying,
    repairing, sharpening, tilting, tuning, unlocking]
  pot: [adjusting, attaching, baking, brushing, carrying, cleaning, cooking, covering, decorating,
    dropping, drumming, emptying, feeding, filling, frying, inserting, lighting, making, mending,
    microwaving, molding, opening, placing, potting, pouring, putting, rinsing, scooping, scraping,
    scrubbing, selling, smashing, smearing, soaking, spraying, sprinkling, stirring, taping,
    washing, whisking, working]
  laptop: [admiring, assembling, attaching, biting, breaking, checking, cleaning, complaining,
    cramming, displaying, distributing, docking, dropping, dusting, giving, glaring, gnawing,
    grimacing, hunching, inserting, making, mending, operating, placing, practicing, providing,
    prying, punching, reading, repairing, resting, retrieving, shopping, shouting, smashing,
    spying, squinting, staring, striking, surfing, typing, working, writing]
  sink: [cleaning, clearing, dripping, dusting, emptying, fixing, helping, hunching, installing,
    pouring, pressing, repairing, resting, rinsing, scooping, scrubbing, sealing, smashing,
    soaking, spitting, stuffing, vacuuming, washing]
  surfboard: [applying, attaching, dropping, ejecting, falling, flipping, immersing, kneeling,
    pushing, riding, strapping, surfing, turning]
  fist: [attacking, biting, breaking, clenching, crushing, deflecting, destroying, ducking,
    hitting, poking, punching, ramming, resting, rubbing, shaking, signaling, slapping, smashing,
    stacking, striking, sucking]
  football: [aiming, autographing, blocking, catching, deflecting, dropping, flinging, hitting,
    hurling, kicking, practicing, pumping, punting, ramming, throwing]
  bread: [baking, biting, breaking, browsing, brushing, buttering, buying, chewing, cooking,
    dining, dipping, distributing, eating, feeding, frying, giving, grilling, inserting, making,
    mashing, microwaving, offering, patting, pouring, scooping, selling, serving, shelving,
    shopping, slicing, smashing, smearing, smelling, sniffing, soaking, spreading, squeezing,
    stacking, stuffing, tasting, tearing]
  gun: [adjusting, aiming, assembling, attaching, attacking, browsing, carrying, catching,
    clearing, deflecting, drawing, ejecting, examining, fastening, fishing, guarding, hanging,
    igniting, interrogating, jumping, licking, loading, packaging, placing, poking, practicing,
    pressing, providing, repairing, shooting, smashing, squinting, striking, wiping]
  tractor: [clearing, dragging, driving, farming, filling, harvesting, loading, mining, mowing,
    operating, planting, plowing, pulling, repairing, riding, scooping, sowing, steering, tilling,
    wheeling]
  table: [aiming, applying, arranging, assembling, attaching, bouncing, brushing, building,
    carrying, chiseling, cleaning, clearing, constructing, covering, decorating, distributing,
    dropping, drumming, dusting, eating, emptying, fastening, fixing, folding, gluing, grinding,
    hoisting, hunching, kissing, knocking, leaning, licking, lifting, loading, locking, mending,
    nailing, packing, pasting, placing, pressing, providing, prying, putting, resting, rubbing,
    scraping, scrubbing, sitting, slipping, slouching, smashing, smearing, spilling, spitting,
    spraying, spreading, sprinkling, stacking, stapling, stripping, stuffing, sucking, taping,
    tipping, vacuuming, videotaping, wiping, wrapping]
  metallic element: [assembling, attaching, burning, chiseling, constructing, crafting, dragging,
    eating, fastening, fixing, gluing, grinding, igniting, inserting, installing, making,
    measuring, mending, mining, nailing, placing, pouring, prying, scraping, scrubbing, sealing,
    sharpening, smearing, stapling, strapping, stripping, welding]
  pole: [aiming, assembling, attaching, breaking, building, carrying, circling, cleaning, clearing,
    climbing, clinging, constructing, descending, destroying, dragging, drying, ducking,
    extinguishing, fastening, flinging, grinding, hanging, heaving, hoisting, hugging, installing,
    jumping, leaning, licking, loading, making, mashing, measuring, mining, pasting, peeing,
    plummeting, poking, pushing, putting, ramming, slouching, smashing, stapling, stirring,
    stripping, swinging, taping, throwing, tilling, tilting, trimming, twirling, tying, vaulting,
    welding, working]
  exercising weight: [curling, dragging, dropping, heaving, hoisting, hunching, juggling, lifting,
    loading, practicing, pressing, pulling, pushing, putting, shaking, swinging, throwing, working]
  sewing machine: [assembling, attaching, crafting, distributing, fixing, hunching, inserting,
    mending, operating, repairing, sewing, stitching, working]
  towel: [autographing, bathing, carrying, cleaning, covering, curling, displaying, drying,
    dusting, folding, hanging, kneeling, moisturizing, peeling, pressing, scrubbing, smelling,
    soaking, squeezing, stacking, tugging, twirling, washing, wetting, wiping, working, wrapping,
    wringing]
  shovel: [applying, building, burying, cleaning, clearing, constructing, examining, farming,
    filling, fixing, flinging, gardening, heaving, helping, leaning, loading, mashing, mending,
    mining, planting, plowing, poking, potting, prying, raking, repairing, scooping, sharpening,
    shoveling, sowing, spilling, spreading, stirring, stripping, swinging, tearing, throwing,
    tilling, unloading, weeding]
  cooking pan: [baking, burning, buttering, carrying, cooking, cramming, crushing, decorating,
    dipping, emptying, extinguishing, fixing, flipping, frying, gluing, grinding, hitting,
    igniting, inserting, making, microwaving, moistening, placing, pouring, prying, putting,
    rinsing, scooping, scraping, scrubbing, selling, smearing, spraying, spreading, sprinkling,
    stirring, unpacking, whisking]
  broom: [applying, brushing, carting, cleaning, crafting, drying, dusting, exterminating, leaning,
    mending, packaging, pushing, ramming, scraping, scrubbing, spreading, sweeping, washing,
    wetting]
  drum: [dragging, drumming, hitting, hunching, lacing, making, performing, striking, tuning]
  keyboard: [destroying, dusting, gnawing, hunching, kneeling, operating, plunging, pressing,
    prying, repairing, smashing, striking, tuning, typing, vacuuming, writing]
  wool: [clipping, shearing, spinning]
  shoe: [adjusting, admiring, applying, assembling, biting, bouncing, browsing, buckling, buying,
    crafting, crushing, decorating, descending, displaying, dropping, eating, emptying, fixing,
    gluing, inserting, kissing, lacing, licking, making, mending, packaging, packing, poking,
    pouring, putting, repairing, rinsing, scrubbing, selling, shopping, sketching, smelling,
    spanking, splashing, staring, stripping, throwing, tripping, tugging, tying, unpacking,
    weeding, wetting, wringing]
  rug: [attaching, bouncing, brushing, carving, cleaning, clearing, covering, decorating, dragging,
    dropping, drying, dusting, falling, fastening, heaving, hunching, installing, kneeling,
    leaping, measuring, moistening, mopping, peeing, performing, placing, rinsing, scrubbing,
    sitting, stapling, stumbling, sweeping, tripping, unpacking, urinating, vacuuming, wrapping]
  drinking glass: [admiring, arranging, clearing, decorating, drinking, dropping, emptying,
    examining, filling, giving, hoisting, making, measuring, offering, placing, poking, pouring,
    pumping, putting, rinsing, rubbing, smashing, spilling, spying, stirring, tasting, washing,
    wiping]
  shirt: [adjusting, attaching, autographing, biting, buttoning, clenching, coloring, decorating,
    displaying, dragging, dusting, dyeing, fastening, folding, hanging, measuring, mending,
    offering, opening, pinning, pulling, putting, shopping, signing, sniffing, spilling, stripping,
    stuffing, tearing, tugging, tying, waving, wetting, wiping, wringing, yanking]
  mud: [applying, attaching, bathing, brushing, building, bulldozing, burying, carving, cleaning,
    clearing, covering, dragging, dripping, emptying, farming, filling, flinging, kneading,
    lathering, making, mining, moistening, molding, patting, pinching, plunging, poking, pricking,
    putting, raking, retrieving, scooping, scraping, shoveling, sliding, slipping, smearing,
    soaking, spilling, splashing, spreading, squeezing, stretching, stumbling, throwing, wading,
    wringing]
  toothbrush: [attaching, brushing, cleaning, moistening, rinsing, scrubbing, tickling, washing,
    wetting]
  key: [adjusting, dipping, dragging, dropping, giving, inserting, locking, offering, opening,
    operating, paying, placing, pressing, providing, prying, putting, scratching, selling, tugging,
    tuning, turning, unlocking]
  shelf: [assembling, attaching, cleaning, constructing, decorating, distributing, dusting, gluing,
    hanging, installing, leaning, loading, nailing, picking, placing, putting, retrieving,
    shelving, stacking, unloading]
  container: [applying, baking, buttering, carrying, cleaning, constructing, cramming,
    distributing, dripping, emptying, examining, extinguishing, farming, fetching, filling,
    fueling, gardening, gnawing, hanging, hoisting, igniting, inserting, jumping, loading,
    measuring, microwaving, milking, moisturizing, molding, opening, packing, painting, placing,
    potting, pouring, pressing, providing, prying, pumping, putting, raking, ramming, scooping,
    shopping, shoveling, smashing, smelling, soaking, spraying, spreading, sprinkling, squeezing,
    stirring, tipping, unloading, unpacking, weighing, wheeling]
  suitcase: [assembling, burying, carrying, carting, cramming, distributing, dragging, emptying,
    extinguishing, farming, fastening, filling, heaving, hunching, lifting, loading, offering,
    opening, packing, pouring, providing, pulling, pushing, putting, sealing, sewing, shopping,
    sitting, spilling, strapping, stuffing, tying, unloading, unpacking, vacuuming, wheeling,
    wrapping, yanking]
  needle: [attaching, checking, crafting, examining, injecting, inserting, making, mending,
    pinning, placing, poking, pricking, providing, repairing, sewing, stitching, tattooing, yanking]
  sponge: [applying, bathing, brushing, cleaning, coloring, dipping, dusting, gnawing, moistening,
    moisturizing, painting, pressing, rinsing, rubbing, scrubbing, smearing, soaking, squeezing,
    washing, wetting, wiping, wringing]
  computer: [adjusting, assembling, brushing, building, checking, cleaning, complaining,
    destroying, displaying, distributing, dragging, drawing, dusting, educating, examining,
    extinguishing, fixing, giggling, gnawing, helping, hitting, hunching, inserting, installing,
    loading, locking, making, opening, operating, packaging, paying, practicing, pressing,
    providing, prying, putting, reading, repairing, rinsing, shouting, sketching, smashing,
    speaking, spying, squinting, staring, submerging, surfing, tuning, typing, unpacking,
    unplugging, vacuuming, working, writing]
  couple: [admiring, applauding, arresting, carting, communicating, filming, helping, interviewing,
    massaging, photographing, providing, serving, speaking, spying]
  liquid: [burning, decorating, dipping, dousing, drawing, dripping, dropping, ejecting, emptying,
    filling, grinding, immersing, injecting, inserting, mashing, measuring, moistening, placing,
    pouring, pumping, scooping, sealing, smelling, soaking, spilling, spitting, spraying,
    sprinkling, stirring, tasting, weighing, wetting, whisking, wiping]
  blowtorch: [assembling, building, constructing, crafting, fixing, grinding, igniting, painting,
    repairing, sealing, uncorking, welding]
  weighing machine: [adjusting, checking, displaying, hanging, making, measuring, tipping, weighing]
  painting: [admiring, applying, arranging, attaching, autographing, browsing, carrying, coloring,
    counting, crafting, decorating, displaying, drawing, drying, dusting, erasing, examining,
    folding, gluing, hanging, igniting, licking, loading, making, measuring, molding, packing,
    painting, pasting, photographing, pinning, poking, practicing, putting, rubbing, scratching,
    selling, sketching, spraying, spreading, squinting, stripping, submerging, tearing, unpacking,
    unveiling, wetting]
  block: [arranging, assembling, attaching, breaking, building, burying, carting, carving,
    constructing, counting, dipping, dragging, gluing, hoisting, hunching, inserting, juggling,
    knocking, lacing, manicuring, measuring, molding, nailing, pasting, placing, pouring,
    providing, prying, pushing, putting, ramming, scraping, scrubbing, sharpening, shelving,
    signaling, sliding, smashing, stacking, submerging, tipping, weighing, welding, wrapping]
  parachute: [buckling, descending, dropping, packing, parachuting]
  pump: [adjusting, attaching, farming, fetching, filling, fueling, inflating, mending, pressing,
    pumping, repairing]
  alloy: [assembling, attaching, brushing, building, constructing, decorating, dipping, dragging,
    examining, gluing, grinding, hoisting, igniting, inserting, licking, lighting, making, molding,
    poking, pouring, repairing, scraping, sharpening, smashing, spraying, striking, welding]
  vegetable: [arranging, baking, barbecuing, buying, carrying, chewing, chopping, cooking,
    crushing, dining, dipping, displaying, dyeing, eating, farming, feeding, foraging, frying,
    grilling, harvesting, making, mashing, microwaving, nipping, packaging, packing, paying,
    peeling, picking, placing, planting, putting, rinsing, scooping, scraping, scrubbing, selling,
    shelling, shopping, shredding, slicing, smelling, sprinkling, stripping, stuffing, tasting,
    trimming, washing, weighing, working, wrapping]
  roof: [applying, attaching, building, clearing, climbing, constructing, covering, decorating,
    descending, ducking, extinguishing, falling, farming, fastening, fixing, grinding, hanging,
    igniting, installing, jumping, leaping, mending, mopping, nailing, painting, placing, prying,
    putting, repairing, resting, sealing, shoveling, sitting, smearing, spraying, spreading,
    stripping, tearing, vaulting, wetting]
  coin: [arranging, biting, counting, dropping, emptying, flinging, flipping, giving, inserting,
    opening, pinching, placing, prying, pushing, putting, sitting, spilling, stacking]
  plaything: [admiring, aiming, applying, arranging, assembling, attaching, bathing, bouncing,
    browsing, brushing, building, burying, chewing, constructing, counting, crushing, displaying,
    emptying, examining, feeding, fixing, giggling, giving, gluing, gnawing, grimacing, hugging,
    inflating, inserting, lacing, lifting, making, mashing, mending, molding, mowing, nipping,
    offering, operating, packing, pasting, paying, piloting, poking, pouring, providing, pushing,
    putting, rocking, scooping, shelving, shopping, skipping, snuggling, splashing, spying,
    squeezing, stacking, steering, stuffing, submerging, sucking, throwing, tipping, tripping,
    twirling, twisting, unloading, unpacking, whistling, yanking]
  branch: [carrying, clearing, clipping, dragging, drawing, gluing, peeling, pruning, raking,
    shredding, stripping, sweeping, swinging, trimming, tying]
  drumstick: [drumming, hitting, twirling]
  scissors: [arranging, assembling, clipping, crafting, dissecting, farming, harvesting,
    installing, lacing, making, manicuring, mending, opening, planting, poking, pruning, repairing,
    sharpening, shopping, shredding, tearing, trimming]
  money: [begging, burning, buying, clenching, counting, cramming, crushing, distributing, drawing,
    educating, emptying, flinging, folding, gambling, giving, hanging, inserting, offering,
    placing, providing, putting, raking, rubbing, sewing, shoveling, shredding, signaling,
    smelling, stacking, stretching, stuffing, tearing, throwing, wringing]
  tent: [assembling, attaching, camping, constructing, covering, emerging, falling, folding,
    guarding, peeing, putting, repairing, scooping, sealing, unpacking]
  window: [admiring, attaching, breaking, chiseling, cleaning, constructing, crashing, decorating,
    descending, destroying, drawing, dusting, falling, fastening, fixing, gluing, hurling,
    inserting, installing, leaning, licking, locking, measuring, mending, moistening, nailing,
    opening, pasting, photographing, placing, prying, putting, repairing, rubbing, scraping,
    scrubbing, sealing, sitting, smashing, smearing, spraying, taping, unveiling, vacuuming, wiping]
  drill: [adjusting, aiming, assembling, attaching, breaking, building, carving, constructing,
    crafting, exterminating, fastening, fixing, inserting, installing, making, mending, mining,
    nailing, operating, poking, prying, ramming, repairing, sealing, stripping, uncorking, working]
  apple: [biting, chewing, chopping, counting, crushing, dipping, eating, emptying, feeding,
    flinging, foraging, giving, gnawing, harvesting, injecting, juggling, licking, mashing,
    offering, packaging, peeling, picking, rinsing, scooping, shopping, sketching, slicing,
    smelling, sniffing, soaking, spreading, tasting, unloading, washing, weighing, wrapping]
  cake: [admiring, applying, arranging, assembling, baking, biting, brushing, buttering, buying,
    chewing, cooking, cramming, crushing, decorating, dining, eating, feeding, giggling, inserting,
    licking, making, mashing, moistening, offering, packaging, pasting, poking, pouring, pricking,
    slicing, smashing, smearing, smelling, spreading, stacking, stuffing]
  paintbrush: [applying, brushing, building, carving, coloring, crafting, dipping, drawing, fixing,
    lathering, licking, making, manicuring, painting, pasting, practicing, repairing, sketching,
    smearing, tuning]
  seat belt: [attaching, buckling, fastening, putting, strapping]
  soap: [applying, bathing, brushing, carving, cleaning, filling, lathering, manicuring,
    moistening, moisturizing, molding, pouring, putting, rinsing, scooping, scrubbing, shopping,
    smearing, smelling, soaking, spreading, stirring, tasting, washing, wetting, whisking, wrapping]
  shrub: [bulldozing, burning, cleaning, clearing, clipping, drawing, harvesting, leaping, mowing,
    peeing, picking, potting, pruning, raking, trimming, tripping, urinating, videotaping,
    watering, wetting]
  cat: [admiring, bandaging, bathing, biting, bothering, brushing, butting, caressing, chasing,
    checking, cleaning, clipping, combing, dissecting, dragging, drawing, examining, feeding,
    flinging, imitating, injecting, inserting, kicking, microwaving, nuzzling, patting, pricking,
    releasing, restraining, rocking, rubbing, scrubbing, sketching, snuggling, stroking, tickling,
    wheeling, wrapping]
  soccer ball: [blocking, bouncing, butting, catching, chasing, colliding, deflecting, drawing,
    dropping, hitting, hugging, inflating, juggling, kicking, knocking, practicing, pumping,
    punting, sliding, striking, throwing, tripping]
  thread: [attaching, braiding, clipping, crafting, dyeing, fastening, gluing, inserting, making,
    measuring, mending, sewing, spilling, spinning, stitching, wrapping]
  fishing rod: [catching, fishing, flinging, operating, tugging, yanking]
  marker: [coloring, crafting, decorating, drawing, erasing, helping, making, measuring, mending,
    practicing, signing, sketching, writing]
  chicken: [baking, barbecuing, biting, buttering, chasing, chopping, clipping, cooking, dining,
    dipping, dissecting, eating, feeding, frying, gnawing, grilling, injecting, microwaving,
    packing, patting, poking, pressing, pricking, rinsing, serving, shopping, shredding, slicing,
    sprinkling, stuffing, washing, wrapping]
  plate: [admiring, applying, arranging, baking, cooking, decorating, distributing, eating,
    emptying, feeding, frying, gluing, juggling, lacing, licking, microwaving, molding, packing,
    pasting, picking, placing, pouring, putting, rinsing, scooping, scraping, scrubbing, smashing,
    sprinkling, stacking, throwing, unpacking, washing, wiping]
  tape: [adjusting, biting, building, checking, constructing, counting, examining, fixing,
    installing, measuring, putting, stripping]
  frying pan: [attacking, baking, buttering, cooking, eating, frying, hitting, making, placing,
    pouring, rinsing, scooping, scraping, scrubbing, stirring, whisking, working]
  steering wheel: [cleaning, clenching, dusting, gluing, hunching, installing, operating, resting,
    slouching, steering, tilting, turning]
  cigarette: [breaking, buying, crushing, dropping, emptying, flicking, igniting, licking,
    lighting, loading, offering, putting, smashing, sniffing, squinting, stuffing]
  tape (ribbon): [applying, arranging, assembling, attaching, crafting, decorating, ducking,
    fastening, folding, hanging, inserting, making, mending, pasting, placing, putting, repairing,
    sealing, stapling, strapping, stripping, taping, tearing, tying, wrapping]
  document: [climbing, counting, crafting, displaying, distributing, emptying, making, offering,
    placing, providing, putting, reading, shredding, signing, spilling, washing, writing]
  slender pointer: [adjusting, attaching, crafting, dissecting, fastening, fixing, injecting,
    inserting, making, mending, placing, poking, practicing, pricking, providing, prying, putting,
    sewing, stitching, tattooing]
  lawn mower: [breaking, carting, clearing, clipping, dragging, emptying, fueling, gardening,
    helping, hunching, mowing, operating, pulling, pushing, repairing, riding, shredding, steering,
    trimming, unloading, weeding]
  tire: [adjusting, attaching, burning, carrying, carting, checking, constructing, crushing,
    dragging, dusting, extinguishing, farming, fastening, filling, fixing, flipping, gluing,
    heaving, inflating, licking, lifting, measuring, mending, placing, prying, pulling, pumping,
    pushing, repairing, rinsing, rubbing, scrubbing, sliding, spraying, swinging, wetting]
  bag: [arranging, autographing, begging, buying, carrying, carting, cleaning, cooking, covering,
    cramming, dipping, distributing, dragging, drenching, drying, emptying, feeding, fetching,
    filling, flinging, folding, gardening, giving, heaving, inflating, injecting, inserting,
    interrogating, kicking, kneading, kneeling, loading, making, mending, microwaving, mining,
    opening, packaging, packing, paying, picking, placing, potting, pouring, punching, putting,
    raking, scooping, sealing, shaking, smashing, smearing, sniffing, soaking, spilling,
    sprinkling, squeezing, stacking, striking, stuffing, throwing, tying, unloading, unpacking,
    urinating, weighing, wheeling, yanking]
  dentition: [applying, brushing, checking, chiseling, cleaning, clenching, eating, examining,
    gnawing, licking, opening, rotting, rubbing, shredding, tearing, washing, working]
  statue: [admiring, applying, butting, carving, chiseling, cleaning, crafting, crowning,
    destroying, drawing, dusting, giving, guarding, heaving, hoisting, imitating, immersing,
    kicking, molding, offering, patting, poking, pouring, resting, riding, rubbing, sharpening,
    smashing, smearing, stroking, submerging, unveiling, whipping]
  flag: [burning, carrying, covering, decorating, displaying, dragging, flapping, folding,
    guarding, hoisting, kicking, lifting, pinning, placing, saluting, selling, sewing, shelving,
    signaling, twirling, unveiling, waving, wrapping]
  comb: [brushing, combing, curling, eating, nailing, scraping, sniffing, stripping]
  binoculars: [spying]
  rifle: [aiming, carrying, cleaning, ejecting, guarding, loading, shooting]
  shaving cream: [lathering, moistening, shaving, smearing, washing, writing]
  fruit: [biting, browsing, buying, chewing, cooking, counting, crushing, dining, dipping,
    displaying, distributing, dropping, eating, foraging, injecting, juggling, mashing, offering,
    paying, peeling, picking, pruning, putting, rinsing, scooping, selling, shelling, shopping,
    shredding, slicing, smashing, smelling, spraying, sprinkling, squeezing, stripping, stuffing,
    tasting, unloading]
  sharpener: [sharpening]
  rag: [applying, checking, cleaning, curling, dusting, moistening, operating, pinning, rinsing,
    rubbing, scrubbing, soaking, squeezing, stripping, throwing, twisting, washing, waving,
    wetting, wiping, wringing]
  stethoscope: [checking, examining, measuring, patting, providing, waving]
  clothing: [adjusting, admiring, arranging, assembling, attaching, autographing, browsing, buying,
    decorating, displaying, distributing, dusting, dyeing, emerging, fastening, fixing, folding,
    hanging, immersing, lacing, licking, making, mending, packing, pressing, providing, putting,
    repairing, rinsing, scrubbing, selling, sewing, soaking, stripping, tying, unloading,
    unpacking, washing, wetting, wrapping, wringing, yanking]
  fence: [aiming, attaching, blocking, bouncing, building, carrying, climbing, constructing,
    decorating, dousing, ducking, dusting, falling, farming, fastening, fixing, flipping, guarding,
    hanging, installing, jumping, lacing, leaning, leaping, mending, nailing, painting, pasting,
    patting, peeing, pruning, pulling, pushing, ramming, repairing, resting, scrubbing, stapling,
    urinating, vaulting, welding, working, wrapping]
  bed: [adjusting, assembling, bouncing, carrying, cleaning, dusting, falling, fastening, floating,
    hoisting, hunching, jumping, leaning, leaping, lifting, peeing, pumping, pushing, putting,
    resting, rocking, sitting, slouching, stapling, strapping, swinging, tilting, vacuuming,
    wetting]
  can: [carting, cooking, crushing, dipping, drinking, eating, emptying, fastening, filling,
    hurling, kicking, milking, offering, opening, packaging, packing, placing, poking, pouring,
    rinsing, scooping, sealing, shelving, shouting, smashing, sniffing, spilling, spraying,
    sprinkling, stacking, staring, stirring, talking, throwing, unloading, wetting]
  orange: [biting, chopping, dining, dipping, dyeing, emptying, giving, gnawing, injecting,
    juggling, making, peeling, picking, poking, pricking, providing, scooping, selling, slicing,
    smearing, smelling, sniffing, squeezing, stripping, stuffing, tasting, throwing, washing,
    weighing]
  engine: [adjusting, assembling, attaching, building, checking, dragging, emptying, fastening,
    filling, fixing, grinding, hoisting, igniting, installing, making, mending, opening, pouring,
    prying, pumping, repairing, shoveling, steering, tuning, turning, unloading, unplugging]
  flowerpot: [arranging, building, crafting, dragging, emptying, farming, fastening, gardening,
    gluing, potting, putting, scooping, sitting, sprinkling]
  razor: [clipping, prying, rinsing, scraping, shaving, stripping, trimming]
  train: [boarding, chasing, clearing, commuting, constructing, cramming, disembarking, dousing,
    driving, guarding, jumping, leaning, loading, repairing, riding, unloading]
  coffee: [brewing, buying, dining, dipping, drinking, emptying, filling, making, microwaving,
    offering, packaging, paying, pouring, pressing, selling, serving, smelling, spilling, stirring,
    tasting, wiping]
  spoonful: [applying, arranging, distributing, eating, feeding, helping, making, mashing,
    scooping, smashing, spilling, spreading, sprinkling, stirring]
  shears: [arranging, clipping, gardening, pruning, trimming]
  dish: [arranging, baking, buttering, clearing, cooking, decorating, dipping, drying, eating,
    emptying, fetching, gluing, hunching, immersing, loading, microwaving, moistening, molding,
    packing, painting, placing, pouring, putting, rinsing, scooping, scraping, scrubbing, shopping,
    soaking, spilling, sprinkling, stacking, unloading, unpacking, washing, whisking]
  woollen: [clipping, combing, dyeing, packing, poking, shearing, spinning, throwing, trimming]
  nail polish: [applying, brushing, dipping, drying, manicuring, moistening, sealing, smearing,
    soaking]
  clipper: [clipping, manicuring, peeling, sharpening, shaving, trimming]
  whip: [striking, whipping]
  wallpaper: [applying, decorating, gluing, hanging, pasting, peeling, repairing, scraping,
    smearing, spreading, stripping, trimming]
  jar: [applying, arranging, attaching, carrying, cooking, crafting, dipping, displaying, drinking,
    dropping, eating, emptying, examining, feeding, filling, gluing, making, mashing, milking,
    molding, opening, packing, pinching, placing, potting, pouring, prying, pumping, putting,
    scooping, sealing, shouting, smelling, sniffing, spitting, sprinkling, stirring, vacuuming]
  chip: [counting, gambling, placing]
  faucet: [adjusting, attaching, bathing, checking, cleaning, drinking, drumming, ducking, dusting,
    fetching, filling, fixing, helping, installing, lighting, operating, pouring, repairing,
    rinsing, scooping, scrubbing, shopping, splashing, turning, washing, wetting]
  candle: [burning, crafting, decorating, dipping, drawing, dripping, igniting, lighting, offering,
    poking, putting, smelling, staring, stuffing]
  wine: [dining, dipping, distributing, drinking, emptying, giving, offering, packaging, pouring,
    serving, shelving, shopping, smelling, sniffing, soaking, spilling, spitting, tasting, twirling]
  guitar: [adjusting, attaching, burning, carving, crafting, fastening, fixing, gluing, inserting,
    installing, making, measuring, performing, practicing, prying, scraping, signing, smashing,
    spraying, taping, tilting, tuning]
  staple gun: [attaching, fastening, repairing, stapling, striking]
  potato: [baking, buttering, chewing, chopping, distributing, emptying, farming, frying, mashing,
    microwaving, packing, peeling, poking, pressing, putting, rinsing, scooping, scrubbing,
    shredding, slicing, tasting, throwing]
  grinding wheel: [grinding, making, manicuring, sharpening]
  pipage: [adjusting, assembling, attaching, brushing, building, burying, carrying, checking,
    constructing, dipping, ducking, extinguishing, fastening, fetching, filling, fixing, grinding,
    igniting, inserting, installing, lifting, loading, making, mashing, measuring, mending,
    nailing, operating, placing, pouring, pumping, putting, repairing, sealing, spraying, stacking,
    taping, tying, welding, wrapping]
  ceiling: [attaching, cleaning, constructing, decorating, ducking, dusting, fastening, fixing,
    hanging, igniting, installing, nailing, painting, placing, prying, putting, repairing,
    scraping, sealing, shelving, spraying, spreading, staring, stripping, taping, vacuuming]
  baby buggy: [carrying, carting, dropping, gnawing, lifting, opening, packing, pulling, pushing,
    tipping, wheeling]
  string: [attaching, biting, braiding, building, catching, clipping, crafting, decorating,
    dipping, drawing, dyeing, fastening, fixing, gluing, hoisting, inserting, making, measuring,
    mending, opening, operating, pinching, placing, prying, pulling, sealing, sowing, spinning,
    stapling, stitching, strapping, taping, throwing, tugging, tuning, tying, uncorking, wrapping,
    yanking]
  dustcloth: [cleaning, dusting, scrubbing, smearing, wiping]
  gas pump: [filling, fueling, igniting, paying, pumping]
  brick: [applying, attacking, bouncing, breaking, building, buttering, carrying, carting,
    chiseling, cleaning, clearing, constructing, destroying, drying, fastening, filling, fixing,
    flinging, gluing, hurling, igniting, installing, making, pinning, placing, putting, repairing,
    scraping, scrubbing, sealing, sharpening, sitting, sketching, smashing, stacking, stumbling,
    sweeping, throwing, washing, wiping]
  wheelchair: [attaching, carting, descending, helping, hunching, pushing, rocking, steering,
    wheeling]
  bar: [adjusting, applying, assembling, attaching, attacking, biting, breaking, destroying,
    ducking, fastening, grinding, hanging, heaving, hitting, inserting, installing, lifting,
    loading, locking, painting, placing, practicing, prying, pulling, pushing, putting, scraping,
    sealing, smashing, stripping, taping, throwing, tripping, tying, unloading, vaulting, welding]
  friction match: [burning, clipping, igniting, lighting, moistening]
  milk: [baking, brewing, counting, dipping, drinking, dripping, emptying, feeding, filling,
    giving, lapping, licking, making, microwaving, offering, pouring, pumping, selling, shelving,
    smashing, smelling, soaking, spilling, stirring, tasting, whisking]
  sauce: [brushing, decorating, dipping, emptying, making, microwaving, moistening, packaging,
    placing, pouring, putting, scooping, smearing, spilling, spreading, sprinkling, stirring,
    tasting, whisking]
  glass: [applying, breaking, cleaning, covering, crafting, cramming, destroying, drinking,
    dusting, gluing, grinding, igniting, lifting, making, moistening, pasting, pouring, pressing,
    punching, sketching, smashing, smearing, tasting, wiping, writing]
  bus: [attaching, blocking, boarding, buckling, clinging, commuting, cramming, disembarking,
    driving, extinguishing, fueling, jumping, loading, measuring, providing, pulling, repairing,
    riding, steering, unloading, urinating, vacuuming, videotaping, yanking]
  ribbon: [arranging, attaching, carrying, crowning, curling, decorating, fixing, folding, gluing,
    making, pasting, placing, putting, sewing, spinning, stitching, trimming, twirling, tying,
    unveiling, waving, wrapping]
  strap: [adjusting, applying, attaching, buckling, dragging, fastening, lifting, making,
    strapping, swinging, throwing, tying]
  fork: [arranging, brushing, cooking, decorating, eating, emptying, feeding, helping, making,
    mashing, poking, pricking, rinsing, scooping, scraping, shredding, stirring, tasting, twirling,
    weeding, wrapping]
  ice cream: [admiring, biting, buying, cramming, drinking, eating, gnawing, licking, mashing,
    offering, scooping, selling, serving, slicing, smearing, tasting, wheeling]
  swing: [attaching, pushing, rocking, swinging, twirling]
  pizza: [baking, biting, burning, chewing, cooking, dining, dipping, eating, feeding, flinging,
    grilling, making, microwaving, placing, putting, selling, slicing, sprinkling, stuffing]
  bird: [carrying, chasing, cleaning, clipping, dissecting, drawing, eating, feeding, filming,
    folding, hunting, injecting, measuring, patting, placing, recording, releasing, restraining,
    shooting, shushing, sketching, stroking, stuffing]
  moo-cow: [barbecuing, chasing, clipping, feeding, injecting, leading, milking, photographing,
    pumping, riding, spraying, squeezing, trimming, tying, whipping, yanking]
  egg: [applying, baking, breaking, brushing, carving, coloring, cooking, crafting, crushing,
    decorating, dipping, drawing, dropping, dyeing, eating, emptying, frying, gluing, injecting,
    making, mashing, opening, peeling, placing, poking, pouring, pricking, scooping, selling,
    shelling, smashing, soaking, squeezing, stacking, stirring, whisking]
  toilet: [cleaning, drinking, fixing, inserting, installing, mending, peeing, pooing, scrubbing,
    sealing, urinating, wiping]
  caulk: [fastening, filling, gluing, repairing, sealing]
  batter: [baking, cooking, dipping, frying, kneading, making, mashing, moistening, pouring,
    scooping, stirring, tasting, whisking]
  wine bottle: [pouring, sealing, smashing, uncorking, yanking]
  crane: [assembling, attaching, breaking, building, clearing, constructing, docking, filling,
    fixing, hoisting, installing, loading, mining, operating, repairing, tearing, unloading]
  cookie: [baking, brushing, buttering, chewing, cooking, counting, decorating, dipping,
    displaying, eating, giving, making, molding, offering, packaging, paying, picking, putting,
    scooping, shopping, smearing, sprinkling, stacking, stuffing, tasting]
  tomato: [barbecuing, chopping, crushing, emptying, farming, filling, flinging, harvesting,
    injecting, mashing, peeling, picking, placing, rinsing, scooping, scraping, selling, slicing,
    sniffing, squeezing, staring, tasting, washing, weighing]
  push button: [adjusting, locking, operating, pressing, prying, pushing, turning]
  piggy bank: [breaking, dropping, emptying, giving, hitting, inserting, juggling, offering,
    placing, putting, shaking, smashing, staring, stuffing, unlocking]
  log: [arranging, building, burning, carving, chiseling, chopping, clearing, clinging,
    constructing, dragging, ducking, falling, floating, grinding, heaving, hoisting, jumping,
    leaping, lifting, loading, peeling, sharpening, sitting, stacking, stripping, unloading]
  plow: [clearing, farming, operating, plowing, pulling, sowing, tilling]
  handcart: [assembling, building, carting, dragging, extinguishing, falling, fixing, grinding,
    hunching, mining, peeling, practicing, pressing, pushing, steering, tipping, unloading,
    wheeling]
  cart: [attaching, carrying, carting, cooking, cramming, descending, dragging, farming, fastening,
    fetching, filling, fording, loading, mining, pulling, pushing, shelving, sliding, stacking,
    steering, tilting, tugging, unloading, wheeling]
  solid food: [arranging, barbecuing, biting, buying, checking, chewing, crushing, decorating,
    dipping, distributing, feeding, grilling, kneading, making, mashing, offering, packaging,
    peeling, providing, rinsing, scooping, serving, smearing, smelling, spreading, sprinkling,
    sucking]
  concrete pavement: [applying, assembling, bouncing, breaking, building, carving, checking,
    cleaning, constructing, covering, dragging, drying, emerging, falling, fastening, filling,
    fixing, gluing, grinding, jumping, kneeling, molding, pasting, peeing, placing, pouring,
    prying, putting, raking, ramming, repairing, scraping, scrubbing, sealing, shoveling, sitting,
    sketching, smashing, smearing, spraying, spreading, stripping, stumbling, sweeping, tripping,
    urinating, vaulting, washing, watering, wetting, wheeling]
  wrench: [adjusting, assembling, attaching, checking, constructing, destroying, fastening, fixing,
    installing, making, operating, prying, repairing, tuning]
  tile: [applying, assembling, brushing, chiseling, cleaning, coloring, constructing, covering,
    dragging, examining, fixing, gluing, grinding, installing, kissing, kneeling, lifting,
    moistening, mopping, nailing, painting, pasting, placing, prying, putting, repairing, rubbing,
    scraping, scrubbing, sealing, shelving, slipping, spilling, splashing, spreading, stripping,
    sweeping, taping, tearing, tripping, vacuuming, wetting, wiping]
  wire: [arranging, assembling, attaching, breaking, building, clearing, clipping, constructing,
    covering, docking, extinguishing, fastening, fixing, gluing, grinding, hanging, inserting,
    installing, locking, making, measuring, mending, nailing, placing, planting, pruning, prying,
    putting, repairing, sealing, spraying, stapling, stripping, trimming, tripping, twisting,
    tying, unplugging, welding]
  curling iron: [combing, curling]
  masher: [drying, mashing]
  scrub brush: [applying, cleaning, rubbing, scraping, scrubbing, washing]
  nail: [applying, biting, brushing, clipping, dipping, hitting, manicuring, nailing, nipping,
    ramming, scratching, soaking, trimming]
  cash: [buying, clenching, counting, cramming, crushing, drawing, flipping, giving, inserting,
    shoveling, tugging, weighing]
  screw: [adjusting, assembling, attaching, building, constructing, fastening, fixing, inserting,
    nailing, operating, placing, repairing, sharpening, tuning]
  ice skate: [attaching, lacing, practicing, putting, sharpening, skating, tying]
  animal: [apprehending, assembling, bandaging, bothering, brushing, burying, caressing, catching,
    clipping, dissecting, dousing, dragging, drawing, hunting, injecting, kicking, making, molding,
    offering, patting, photographing, plowing, pressing, rehabilitating, releasing, restraining,
    rinsing, scraping, sewing, shearing, snuggling, stripping, stroking, tickling, tilling,
    trimming, unloading, weighing, wrapping]
  credit card: [buying, checking, displaying, giving, glaring, hanging, inserting, placing,
    pressing, providing, shredding, tearing]
  pistol: [aiming, shooting]
  plastic: [adjusting, assembling, attaching, carving, constructing, covering, dragging, drying,
    ducking, fastening, folding, gluing, grinding, installing, lacing, making, microwaving,
    molding, pasting, prying, sealing, sliding, smearing, squeezing, stapling, strapping, tearing,
    trimming, unpacking, wrapping]
  dinghy: [clearing, docking, rowing]
  brushwood: [bulldozing, burning, carrying, cleaning, clearing, dragging, examining,
    extinguishing, igniting, making, moistening, mowing, pasting, repairing, scrubbing, shaving,
    smearing, trimming]
  jump rope: [jumping, skipping]
  necktie: [adjusting, arranging, fastening, fixing, putting, tugging, tying, vacuuming, wiping,
    yanking]
  wheel: [adjusting, assembling, attaching, cleaning, crafting, crushing, dragging, fastening,
    fixing, hoisting, inflating, installing, locking, measuring, mending, placing, prying, pulling,
    pumping, repairing, scrubbing, spinning, splashing, taping, turning, twirling, welding,
    wheeling, wiping]
  net: [catching, climbing, dipping, displaying, dragging, emptying, falling, farming, fishing,
    hitting, hoisting, loading, mending, raking, repairing, scooping, scrubbing, throwing]
  stapler: [fastening, prying, stapling]
  handle: [adjusting, attaching, burying, checking, climbing, crushing, dragging, fastening,
    fixing, flipping, inserting, locking, making, opening, pouring, prying, pulling, pumping,
    putting, repairing, steering, stroking, taping, turning, tying, yanking]
  blackboard: [clawing, erasing, hanging, leaning, measuring, providing, scratching, sketching,
    wiping, writing]
  cheese: [arranging, assembling, buying, crushing, dipping, making, mashing, microwaving,
    packaging, providing, selling, shaving, shopping, shredding, slicing, smelling, spreading,
    sprinkling, stacking, stuffing, wrapping]
  crayon: [applying, arranging, coloring, drawing, dropping, erasing, helping, pasting, practicing,
    providing, rubbing, sketching]
  tiara: [crowning, placing]
  ax: [attacking, breaking, building, carving, chopping, climbing, destroying, ducking, flinging,
    grinding, guarding, hurling, juggling, leaning, making, prying, sharpening, smashing,
    stripping, swinging]
  nail (fastener): [assembling, attaching, building, constructing, fastening, fixing, installing,
    nailing, pricking, prying, putting, repairing, sealing, smashing]
  shoelace: [attaching, making, tripping, tying]
  mat: [bouncing, crafting, deflecting, dragging, drying, flipping, floating, hoisting, hunching,
    kneeling, knocking, making, pinning, practicing, punching, putting, resting, scrubbing,
    sitting, sliding, stapling, stumbling, vaulting]
  barbell: [curling, dropping, heaving, hoisting, hunching, lifting, pressing]
  desk: [autographing, carrying, cleaning, dusting, emptying, hoisting, hunching, installing,
    knocking, leaning, mending, patting, picking, prying, putting, resting, retrieving, shelving,
    sitting, slouching, smashing, spilling, stapling, staring, unloading, vacuuming, washing,
    whipping, wiping, writing]
  baggage: [carrying, carting, cramming, dragging, heaving, lifting, loading, packing, pulling,
    pushing, putting, retrieving, stuffing, unloading, unpacking, weighing, wheeling, wrapping]
  bookshelf: [dusting, leaning, nailing, placing, putting, shelving, slouching]
  hand blower: [drying, peeling, sealing]
  bandage: [applying, covering, examining, fastening, folding, moistening, peeling, pinning,
    placing, pressing, providing, putting, strapping, taping, tugging, tying, wrapping]
  hat: [adjusting, arranging, autographing, braiding, catching, covering, crowning, curling,
    dropping, fixing, flinging, hanging, inserting, juggling, providing, shopping, signing,
    stacking, throwing, tilting, tipping, tugging, waving, yanking]
  motorcycle: [admiring, attaching, carrying, climbing, commuting, crashing, descending, drawing,
    driving, fixing, fording, fueling, hunching, loading, operating, packing, pumping, pushing,
    riding, scrubbing, sketching, smashing, tilting, tipping, unloading, washing, welding, wheeling]
  newspaper: [attaching, autographing, cleaning, clenching, clipping, cramming, displaying,
    distributing, dyeing, erasing, folding, giving, gluing, loading, measuring, packaging, pasting,
    picking, placing, providing, putting, reading, shredding, signaling, signing, sketching,
    smearing, soaking, stacking, stapling, staring, tearing, tilting, tripping, wrapping, writing]
  kitchen stove: [baking, cleaning, cooking, dusting, extinguishing, igniting, installing, licking,
    lighting, making, measuring, putting, scrubbing, wiping]
  fire extinguisher: [checking, extinguishing, spraying]
  hay: [burning, carrying, carting, dousing, farming, feeding, harvesting, loading, mowing, peeing,
    poking, raking, shoveling, shredding, spinning, stacking, stapling, unloading, wetting,
    wheeling]
  chisel: [assembling, breaking, building, carving, constructing, crafting, fixing, grinding,
    making, mending, mining, peeling, prying, repairing, scraping, sharpening, stripping, tattooing]
  lavatory: [cleaning, clearing, emptying, fixing, hunching, installing, peeing, photographing,
    pooing, pouring, scrubbing, sealing, sitting, urinating]
  fire: [attacking, baking, cooking, destroying, dousing, ducking, ejecting, extinguishing,
    flinging, fueling, hoisting, igniting, inflating, leaping, lighting, making, photographing,
    poking, pouring, punching, raking, repairing, sketching, spitting, spraying, staring]
  sofa: [assembling, bouncing, burning, cleaning, dousing, dusting, hunching, jumping, leaning,
    lifting, loading, resting, rubbing, sitting, slouching, stapling, surfing, vacuuming, wetting]
  watering can: [arranging, emptying, farming, gardening, moistening, providing, sprinkling,
    watering]
  forklift: [carting, distributing, fueling, lifting, loading, operating, unloading]
  crowbar: [breaking, destroying, fastening, fixing, locking, mending, nailing, prying, repairing,
    scraping, smashing, stripping, tearing]
  car seat: [adjusting, buckling, cramming, dragging, dusting, installing, placing, practicing,
    putting, scrubbing, sitting, slouching, strapping, vacuuming]
  sword: [attacking, buckling, building, carrying, deflecting, drenching, ducking, guarding,
    juggling, operating, peeling, pinning, practicing, prying, pulling, putting, sharpening,
    smashing, striking, stripping, swinging, throwing]
  tube: [assembling, attaching, burying, dragging, dripping, dropping, farming, filling, fixing,
    floating, folding, gluing, hoisting, hunching, inserting, installing, loading, measuring,
    molding, pasting, placing, pouring, pumping, pushing, putting, retrieving, rinsing, sealing,
    sliding, sprinkling, spying, squeezing, tasting, twisting, vacuuming, welding]
  tool: [adjusting, arranging, assembling, attaching, burying, carting, checking, cleaning,
    displaying, fastening, filling, fixing, inserting, leaning, mending, molding, operating,
    pinching, placing, prying, pulling, rubbing, scraping, sharpening, shelving, shopping,
    smashing, smelling, spreading, squeezing, stripping, taping, tuning, uncorking]
  frosting: [applying, decorating, dipping, filling, gluing, making, moistening, pasting, poking,
    pouring, smearing, spreading, whisking]
  piano: [adjusting, dusting, educating, giggling, hunching, practicing, pressing, prying, sitting,
    smashing, tuning]
  barrow: [assembling, carting, cleaning, clearing, emptying, farming, filling, gardening,
    harvesting, heaving, helping, loading, mining, planting, pouring, pushing, raking, scooping,
    shoveling, unloading, wheeling, working]
  glove: [arranging, assembling, attaching, breaking, building, buttoning, catching, checking,
    cleaning, clearing, constructing, deflecting, dissecting, distributing, dragging, drying,
    examining, farming, fastening, fixing, flinging, gardening, harvesting, helping, installing,
    licking, making, manicuring, mending, planting, pouring, providing, putting, shopping, sowing,
    tugging, washing, weeding, wetting, wiping, wringing]
  rice: [cooking, dining, distributing, drying, eating, farming, feeding, filling, frying, giving,
    harvesting, making, mashing, microwaving, pouring, raking, rinsing, scooping, selling,
    shoveling, soaking, spilling, spreading, stuffing, tipping, washing]
  notebook: [assembling, brushing, coloring, farming, knocking, opening, practicing, providing,
    putting, reading, sketching, stapling, writing]
  headset: [calling, operating, phoning, shaking, shouting, speaking, talking]
  butter: [brushing, buttering, dipping, dropping, emptying, injecting, mashing, microwaving,
    pouring, slicing, smearing, spraying, spreading, whisking, wrapping]
  baseball bat: [breaking, chewing, deflecting, destroying, flinging, hitting, licking, practicing,
    smashing]
  nozzle: [adjusting, applying, dropping, ejecting, emptying, exterminating, filling, fueling,
    moisturizing, ramming, splashing, stroking, washing]
  sandwich: [assembling, biting, chewing, cooking, cramming, dining, dipping, eating, giving,
    juggling, making, raking, serving, slicing, stuffing, tasting]
  oven: [baking, cleaning, cooking, dusting, inserting, leaning, lighting, opening, placing,
    putting, wiping]
  board: [aiming, attaching, baking, bouncing, breaking, coloring, constructing, decorating,
    displaying, erasing, fastening, filling, fixing, gluing, grinding, hunching, installing,
    nailing, pasting, placing, prying, scraping, sharpening, shelving, signaling, signing, sliding,
    stapling, strapping, stripping, surfing, unloading, wiping, working, writing]
  carrot: [biting, buying, chewing, chopping, dining, dipping, eating, farming, feeding, gnawing,
    making, mashing, peeling, poking, scraping, scrubbing, shopping, shredding, slicing]
  scale: [adjusting, measuring, weighing]
  hamburger: [barbecuing, chewing, cooking, cramming, dining, eating, flipping, grilling, making,
    packaging, smelling, spilling, stuffing, tasting]
  maul: [breaking, destroying, smashing, striking, swinging]
  sail: [carrying, folding, hoisting, mending, placing, steering, tipping]
  vehicle: [adjusting, assembling, cleaning, drawing, driving, extinguishing, fording, fueling,
    installing, operating, plunging, pulling, riding, sketching, unloading, wheeling]
  trowel: [applying, building, cleaning, constructing, fixing, gardening, making, planting,
    smearing, sowing, spreading]
  cord: [adjusting, biting, braiding, chewing, crafting, dragging, gnawing, hanging, inserting,
    lacing, mending, pasting, prying, pulling, scooping, stripping, taping, tugging, tying,
    unplugging, wrapping, yanking]
  hoe: [burying, cleaning, clearing, drying, farming, gardening, harvesting, leaning, loading,
    planting, plowing, sowing, tilling, weeding]
  shotgun: [aiming, ejecting, loading, shooting]
  lock: [attaching, breaking, fastening, fixing, inserting, installing, locking, placing, prying,
    putting, repairing, turning, unlocking]
  television camera: [examining, filming, kicking, operating, wheeling]
  rod: [adjusting, assembling, attaching, building, cleaning, crushing, fastening, feeding,
    grinding, hanging, inserting, installing, manicuring, operating, poking, pricking, ramming,
    sharpening, signaling, stirring, taping, welding]
  bullet: [biting, ejecting, inserting, loading, shooting]
  cattle: [chasing, farming, feeding, fording, milking, plowing, pouring, selling, sowing,
    tattooing, throwing, tilling, tugging]
  eggs: [baking, carving, cooking, crushing, decorating, dining, distributing, dyeing, eating,
    emptying, farming, frying, making, microwaving, moistening, packaging, peeling, pouring,
    scooping, smashing, stacking, stirring, unloading, whisking]
  swing action: [pushing, swinging]
  dress: [adjusting, admiring, buttoning, coloring, decorating, dyeing, fastening, gluing, lacing,
    mending, performing, sewing, shopping, sketching, tripping, twirling, tying, wetting, wrapping]
  basket: [arranging, braiding, carrying, cleaning, cooking, crafting, dropping, eating, emptying,
    farming, fetching, filling, frying, gardening, giving, helping, hugging, loading, making,
    mining, offering, packing, picking, placing, pushing, putting, raking, scooping, sowing,
    tilting, tugging, unloading, unpacking, wheeling, working]
  railing: [applying, attaching, building, cleaning, constructing, descending, dragging, falling,
    fastening, giving, gnawing, hanging, leaning, leaping, nailing, painting, peeing, practicing,
    pushing, resting, scrubbing, sealing, sliding, sweeping, tripping, vaulting, whipping]
  chain saw: [building, carving, clearing, clipping, constructing, destroying, dragging, juggling,
    operating, pruning, sharpening, trimming]
  torch: [burning, carrying, igniting, inflating, juggling, lighting, repairing, spitting, twirling]
  grinder: [assembling, crafting, fixing, grinding, mending, operating, repairing, scraping,
    sharpening]
  goat: [admiring, brushing, carrying, checking, farming, feeding, leading, milking, patting,
    riding, shearing, staring, tilling, washing, yanking]
  corn: [buttering, chewing, cooking, crushing, dipping, drying, eating, emptying, examining,
    farming, feeding, flinging, grinding, harvesting, loading, measuring, microwaving, nipping,
    peeling, picking, selling, shelling, stripping]
  pruning shears: [clipping, gardening, pruning, sharpening, trimming]
  rectangle: [folding]
  drug: [buying, filling, igniting, injecting, interrogating, packaging, pouring, putting,
    shopping, sniffing]
  shear: [arranging, clipping, farming, gardening, harvesting, pruning, trimming, weeding]
  tea: [brewing, dipping, dousing, drinking, making, pouring, serving, soaking, stirring, tasting]
  lighter: [burning, displaying, igniting, lighting]
  beer: [brewing, buying, carrying, distributing, drenching, drinking, emptying, examining,
    filling, offering, poking, pouring, serving, spilling, staring, tasting]
  makeup: [applying, browsing, brushing, covering, dipping, dripping, moistening, prying, putting,
    smearing, spilling, tilting, washing]
  ship: [boarding, building, cleaning, descending, disembarking, docking, guarding, jumping,
    launching, loading, piloting, sketching, steering, unloading, washing]
  pincer: [adjusting, applying, assembling, catching, combing, dissecting, fixing, making, mending,
    prying, repairing, sewing, stripping]
  cultivator: [adjusting, dragging, farming, gardening, harvesting, operating, plowing, sowing,
    tilling]
  cream: [applying, dipping, dripping, moistening, moisturizing, molding, putting, scrubbing,
    shaving, smearing, spreading]
  salad: [chewing, cooking, dining, eating, making, placing, pouring, rinsing, serving, shopping,
    spraying, sprinkling, stirring, tasting]
  hairbrush: [brushing, combing]
  decoration: [adjusting, admiring, applying, arranging, assembling, attaching, browsing, carrying,
    crafting, decorating, destroying, dipping, folding, gluing, hanging, hoisting, immersing,
    inserting, lacing, making, pasting, pinching, placing, putting, scooping, scrubbing, stacking]
  skateboard: [crushing, descending, falling, flipping, kneeling, skating, sliding, tilting,
    tripping, vaulting, wrapping]
  cow: [feeding, inserting, milking, plowing, riding, shearing, tilling, tying, whipping]
  swab: [brushing, cleaning, dusting, repairing, scrubbing, sweeping, washing, wiping, wringing]
  corkscrew: [uncorking]
  envelope: [autographing, counting, displaying, distributing, dripping, dropping, folding,
    licking, offering, opening, packing, pasting, placing, putting, sealing, selling, stapling,
    tearing, weighing, wrapping]
  sheet of plate: [aiming, attaching, chiseling, cooking, dragging, eating, gluing, grinding,
    lifting, microwaving, nailing, placing, pouring, providing, prying, rinsing, scraping,
    sharpening, welding]
  beaker: [checking, drinking, emptying, examining, filling, measuring, microwaving, pouring,
    sniffing, stirring, washing, working]
  button: [arranging, attaching, counting, crafting, fastening, gluing, inserting, operating,
    pasting, placing, poking, pressing, prying, putting, repairing, sewing]
  rocking chair: [resting, rocking]
  hand tool: [adjusting, applying, attaching, building, clearing, crafting, crushing, destroying,
    dissecting, examining, farming, fastening, filling, fixing, gardening, gluing, grinding,
    installing, mashing, measuring, mending, nailing, operating, peeling, prying, rubbing,
    scraping, sharpening, shredding, stripping, weeding]
  backpack: [arching, buckling, carrying, carting, cramming, distributing, emptying, exterminating,
    fastening, flinging, fording, giving, hanging, heaving, packing, parachuting, placing,
    plunging, providing, putting, shopping, spraying, strapping, unpacking]
  limb: [breaking, building, carrying, chopping, crushing, dragging, hanging, photographing,
    pruning, trimming, vaulting]
  pipe: [attaching, building, constructing, drying, falling, fixing, grinding, igniting,
    installing, mending, packaging, pouring, repairing, sealing, welding, wetting]
  adversary: [poking, punching, ramming, staring, striking, subduing, tripping]
  soup: [browsing, cooking, dining, dipping, distributing, eating, feeding, giving, making,
    mashing, microwaving, pouring, scooping, serving, smelling, stirring, tasting, whisking]
  pitcher: [emptying, feeding, filling, making, milking, pouring, rinsing, spilling, wetting,
    whisking]
  turner: [baking, building, buttering, chopping, cooking, emptying, flipping, making, mashing,
    scooping, smearing, spreading, stirring, tasting]
  washcloth: [applying, bathing, cleaning, folding, rinsing, scrubbing, squeezing, washing, wiping]
  cardboard: [assembling, attaching, autographing, carting, covering, folding, gluing, lacing,
    packing, painting, pasting, placing, poking, putting, spraying, stapling, strapping, taping,
    tying]
  medicine: [browsing, buying, distributing, educating, giving, injecting, loading, moistening,
    offering, packing, paying, pouring, providing, putting, shelving, shopping, sniffing, spraying,
    tasting]
  basketball: [aiming, autographing, blocking, bouncing, catching, chasing, cramming, deflecting,
    flinging, giving, hugging, practicing, resting, throwing, twirling]
  toast: [biting, buttering, dipping, eating, making, microwaving, pouring, snuggling, spreading]
  kayak: [boarding, carrying, competing, descending, dropping, hunching, immersing, plunging,
    repairing, riding, rowing, submerging, tipping]
  shredder: [placing, shredding]
  peeler: [peeling, scraping, shredding, slicing, stripping]
  atomizer: [applying, assembling, cleaning, dusting, exterminating, farming, painting, poking,
    pressing, sealing, spraying, sprinkling, wetting]
  dumbbell: [heaving, hunching, lifting, practicing]
  bow: [aiming, practicing, shooting, tuning]
  electric cord: [attaching, biting, browsing, chewing, repairing, tripping, tugging, unplugging,
    yanking]
  grape: [buying, checking, crushing, eating, emptying, feeding, harvesting, injecting, loading,
    making, mashing, picking, pinching, pruning, rinsing, spraying, stuffing]
  lemon: [biting, chopping, foraging, grimacing, igniting, injecting, juggling, peeling, picking,
    poking, slicing, smelling, squeezing, sucking, tasting]
  shaver: [clipping, rinsing, shaving, trimming]
  igniter: [assembling, igniting, lighting]
  beam: [assembling, attaching, building, chiseling, cleaning, climbing, constructing, crafting,
    dragging, ducking, falling, fastening, fixing, grinding, hanging, hoisting, igniting,
    installing, loading, mending, nailing, painting, pushing, repairing, spraying, stapling,
    stripping, unloading, welding]
  paint roller: [applying, building, cleaning, decorating, fixing, painting, pasting, spreading,
    wetting]
  bongo: [drumming]
  cotton: [applying, cleaning, farming, gluing, harvesting, manicuring, pasting, picking, placing,
    shredding, smearing, spinning, stapling, stuffing, unloading, weighing, wetting]
  fastener: [adjusting, assembling, attaching, fastening, fixing, inserting, installing, prying,
    repairing, turning]
  drink: [brewing, buying, carting, displaying, distributing, dousing, emptying, giving, grimacing,
    making, molding, offering, paying, pouring, providing, serving, smelling, sniffing, spilling,
    spitting, stirring, tasting]
  lumber: [assembling, attaching, building, carrying, clearing, constructing, fastening, gnawing,
    installing, loading, mashing, measuring, prying, stacking, stapling, unloading]
  produce: [browsing, buying, carting, distributing, drying, providing, resting, selling, shelving,
    shopping, unpacking, weighing]
  rule: [adjusting, assembling, checking, constructing, dipping, displaying, fixing, gnawing,
    installing, measuring, pinching, placing, spanking]
  the bulb of onion: [chopping, cooking, crushing, dipping, farming, harvesting, mashing,
    measuring, peeling, selling, shredding, slicing]
  tank: [assembling, dousing, emptying, extinguishing, fetching, filling, fueling, inflating,
    installing, pumping, repairing, sealing, spraying, sprinkling, unloading]
  sign: [attaching, carrying, displaying, gluing, hanging, hoisting, making, nailing, pasting,
    pinning, placing, putting, signaling, staring, stripping, trimming, tripping, unveiling,
    urinating, wrapping]
  microphone: [adjusting, interrogating, performing, practicing, speaking, spying, stroking,
    talking]
  scoop: [pouring, scooping, sprinkling]
  match: [igniting, lighting]
  file: [applying, carving, crafting, making, manicuring, prying, scraping, scrubbing, sharpening,
    trimming]
  pliers: [adjusting, assembling, attaching, clipping, crafting, dissecting, fixing, gardening,
    installing, mending, operating, pruning, prying, pulling, repairing, stripping, trimming]
  power saw: [assembling, attaching, building, carving, clearing, constructing, fastening, fixing,
    grinding, installing, making, mending, operating, pruning, repairing, trimming]
  trampoline: [bouncing, jumping, landing, swinging, vaulting]
  grater: [cooking, crushing, making, scraping, shredding, slicing]
  shingle: [building, constructing, fastening, fixing, hoisting, installing, nailing, prying,
    repairing, scraping, stripping, tearing]
  harvester: [farming, harvesting]
  jug: [carrying, drenching, drinking, emptying, feeding, fetching, filling, milking, placing,
    pouring, pulling, smelling, spilling, watering, wetting]
  handbag: [arranging, attaching, autographing, buying, carrying, clapping, coloring, destroying,
    folding, hanging, licking, loading, opening, packing, providing, putting, sealing, sewing,
    throwing, unpacking, weighing, wetting, yanking]
  cookie sheet: [baking, buttering, cooking, eating, making]
  baseball glove: [aiming, assembling, bouncing, catching, dropping, farming, hitting, hunching,
    hurling, lacing, throwing, tipping, waving]
  rose: [buying, distributing, giving, kissing, offering, placing, pruning, smelling, sniffing,
    trimming]
  canoe: [boarding, carrying, constructing, descending, docking, dragging, floating, fording,
    plunging, practicing, pulling, rowing, tipping]
  elephant: [brushing, caressing, feeding, hoisting, hunting, patting, plowing, providing,
    restraining, riding, scrubbing, stroking, training, weighing]
  grocery: [buying, carting, loading, packing, paying, placing, shelving, shopping, unloading,
    unpacking, wheeling]
  feeding bottle: [drinking, feeding, giving, microwaving, pumping]
  power shovel: [burying, clearing, constructing, crushing, loading, mining, operating, plowing,
    repairing, shoveling]
  card: [admiring, applying, arranging, autographing, browsing, building, burning, buying,
    counting, crafting, decorating, disciplining, displaying, distributing, flinging, hanging,
    inserting, packaging, pasting, placing, putting, stacking, tying, unlocking]
  tray: [applying, baking, carrying, eating, emptying, filling, inserting, microwaving, placing,
    potting, pouring, providing, scooping, scrubbing, shelving, smearing, sprinkling, stacking]
  putty knife: [applying, constructing, decorating, examining, filling, fixing, repairing,
    scraping, smearing, spreading, stripping]
  strawberry: [admiring, baking, biting, dipping, farming, feeding, mashing, picking, putting,
    rinsing, sniffing, sprinkling, stuffing, sucking, tasting]
  fire hose: [drenching, extinguishing, inflating, operating, pulling, spraying, watering]
  bin: [brushing, burying, carting, cleaning, dropping, emptying, extinguishing, farming, filling,
    hanging, loading, packing, placing, potting, pouring, pushing, raking, scooping, shelving,
    smearing, stacking, stuffing, tipping, unloading, unpacking, washing, wheeling]
  chocolate: [baking, brushing, buying, chewing, counting, decorating, dipping, distributing,
    dripping, eating, licking, making, molding, nipping, offering, packaging, pouring, scooping,
    smearing, smelling, spraying, spreading, stirring, stuffing, tasting, whisking]
  Crown: [crowning, gluing, placing]
  flour: [baking, cooking, dipping, eating, frying, grinding, making, mashing, measuring, patting,
    pinching, pouring, putting, rubbing, scooping, sniffing, spreading, sprinkling, stirring,
    tripping, unloading, weighing, whisking, wiping]
  flame: [destroying, dousing, drawing, extinguishing, igniting, inflating, leaping, lighting,
    raking, shoveling, spitting]
  pesticide: [destroying, spraying, weeding, wetting]
  land line: [calling]
  napkin: [arranging, autographing, buttering, checking, crushing, decorating, dropping, eating,
    fixing, folding, manicuring, opening, pasting, placing, sketching, smearing, spitting,
    twirling, uncorking, waving, wiping, wrapping, wringing]
  blanket: [admiring, bouncing, carting, checking, chewing, clinging, constructing, covering,
    crafting, displaying, distributing, dragging, extinguishing, fastening, folding, giving,
    hanging, helping, hunching, making, pinching, pinning, providing, prying, putting, resting,
    strapping, stuffing, taping, wetting, wrapping, wringing]
  weight: [adjusting, checking, dragging, heaving, measuring, placing, weighing]
  vacuum: [attaching, sealing, vacuuming]
  air pump: [attaching, filling, inflating, mending, pumping, sealing, squeezing]
  bathtub: [bathing, carrying, dropping, fastening, fixing, gardening, inserting, installing,
    molding, plunging, rinsing, scrubbing, sealing, soaking, spitting, unplugging, washing]
  device: [adjusting, assembling, biting, dipping, displaying, drawing, fixing, helping, hoisting,
    inflating, inserting, installing, locking, making, measuring, mending, mining, nailing,
    operating, pressing, pricking, prying, repairing, scrubbing, shredding, signaling, spinning,
    spraying, tuning, twirling, unplugging, unveiling]
  rubbish: [bulldozing, burning, cleaning, clearing, destroying, dousing, dragging, emptying,
    extinguishing, immersing, loading, mashing, operating, packaging, poking, providing, spearing,
    sweeping, unloading, vacuuming, wheeling]
  balloon: [arranging, attaching, destroying, distributing, drawing, emptying, filling, inflating,
    piloting, poking, pricking, releasing, rubbing, squeezing, twirling, twisting]
  baton: [competing, giving, guarding, signaling, twirling, waving]
  ashcan: [blocking, burning, cleaning, dragging, dropping, emptying, helping, peeing, placing,
    putting, raking, scooping, stuffing, throwing, tipping, unloading, urinating, wheeling]
  golf club: [aiming, breaking, dragging, hitting, hunching, practicing, pushing, swinging,
    tilting, tipping, turning, twisting]
  measuring cup: [baking, cooking, filling, measuring, microwaving, pinching, pouring, scooping,
    stirring, whisking]
  tabular array: [arranging, attaching, building, decorating, dusting, fixing, hoisting, hunching,
    nailing, placing, scraping, scrubbing, smashing, spitting, spraying, stapling]
  tiller: [tilling]
  berry: [crushing, emptying, foraging, grinding, loading, mashing, picking, rinsing, tasting]
  sheet: [covering, drying, folding, hanging, pulling, tugging]
  steak: [barbecuing, biting, chewing, dining, eating, feeding, frying, grilling, pouring, slicing,
    stuffing]
  wagon: [carting, dragging, falling, loading, mending, pulling, pushing, shoveling, tipping,
    wheeling]
  bat: [assembling, breaking, heaving, hitting, hurling, practicing, smashing]
  vase: [arranging, breaking, carrying, decorating, dusting, examining, mending, molding, packing,
    shouting, smashing, spraying]
  scalpel: [attaching, cleaning, dissecting, scraping]
  bench: [adjusting, assembling, attaching, cleaning, crafting, decorating, dusting, fixing,
    floating, hunching, kneeling, lifting, mending, resting, rocking, sitting, slouching, smashing,
    stumbling, submerging, unveiling, vaulting]
  football game: [coaching, competing, deflecting, flinging, hurling, kicking, practicing,
    pricking, punting, stumbling, throwing]
  art: [admiring, arranging, assembling, attaching, browsing, crafting, displaying, educating,
    gluing, hanging, lacing, making, measuring, molding, pasting, photographing, placing,
    providing, sealing, spraying, working]
  hotdog: [barbecuing, chewing, cramming, dining, eating, grilling, stuffing]
  raft: [clinging, disembarking, dragging, fetching, floating, hoisting, inflating, plunging,
    practicing, rowing, sliding, strapping, tipping, unloading]
  assault rifle: [aiming, attacking, hugging, shooting]
  butter knife: [buttering, making, scooping, slicing, spreading]
  jacket: [adjusting, attaching, buttoning, dragging, folding, inflating, picking, pinning,
    putting, sketching, stitching, stripping]
  arrow: [aiming, flinging, hitting, loading, shooting, throwing]
  shampoo: [applying, bathing, cleaning, grimacing, lathering, rinsing, scrubbing, shopping,
    smelling, sniffing, squeezing, washing, wetting]
  waist belt: [adjusting, attaching, buckling, climbing, disciplining, displaying, fastening,
    mending, repairing, sharpening, spanking, strapping, tying, yanking]
  truck bed: [lifting, loading, riding, scooping, stacking, unloading]
  ladle: [cooking, dipping, distributing, making, mashing, poking, pouring, scooping, stirring,
    tasting]
  papers: [applying, arranging, assembling, attaching, autographing, checking, coloring, crafting,
    distributing, erasing, flinging, folding, gluing, lacing, making, nailing, pasting, reading,
    signing, sketching, stapling]
  twist: [adjusting, assembling, fixing, installing, opening, pressing, prying, repairing, tuning]
  urinal: [emptying, peeing, urinating]
  works: [admiring, counting, extinguishing, flicking, harvesting, loading, pinching, placing,
    planting, potting, pricking, pruning, raking, spraying, watering]
  pocket: [emptying, inserting, opening, pinning, placing, putting, stuffing]
  tub: [carrying, cleaning, emptying, feeding, filling, frying, plunging, scooping, sniffing,
    soaking, stirring, washing, whisking]
  pea: [shelling]
  violin: [dusting, performing, practicing, prying, tuning]
  pasta: [cooking, crushing, dining, dyeing, eating, emptying, frying, gnawing, making,
    microwaving, packaging, scooping, smashing, sprinkling, stirring, stuffing, tasting]
  meter: [checking, inserting, installing, measuring, pricking, repairing]
  slide: [sliding, slipping, smearing, splashing, surfing, sweeping, wetting]
  hedge: [clipping, peeing, pruning, shaving, stumbling, trimming, urinating]
  object: [applying, attaching, bandaging, breaking, burning, burying, counting, covering,
    crushing, decorating, dipping, distributing, dragging, dusting, examining, extinguishing,
    fastening, fixing, flinging, juggling, loading, measuring, molding, nailing, peeling, pinching,
    placing, plunging, prying, pulling, putting, rubbing, scooping, shaking, shelving, smashing,
    spraying, stapling, sucking, tackling, taping, throwing, trimming, unloading, working, wrapping]
  tricycle: [assembling, carrying, carting, pedaling, practicing, pushing, riding, wheeling]
  chain: [adjusting, assembling, attaching, biting, breaking, dipping, dragging, fastening,
    gnawing, heaving, hoisting, locking, repairing, swinging, tugging, unlocking, yanking]
  saw: [assembling, carving, constructing, crafting, fixing, installing, making, operating,
    peeling, pruning, repairing, scrubbing, sharpening, slicing, trimming]
  mirror: [adjusting, breaking, checking, cleaning, dusting, examining, flexing, hanging, placing,
    practicing, putting, staring, stripping, winking, wiping]
  toothpaste: [brushing, spitting, squeezing]
  sphygmomanometer: [checking, examining, inflating, measuring, providing]
  tennis ball: [aiming, bouncing, catching, drawing, dropping, ducking, fetching, hitting,
    juggling, serving, squeezing, stuffing]
  pumpkin: [carving, displaying, inserting, mashing, prying, scooping, smashing, submerging]
  crate: [assembling, building, catching, distributing, emptying, farming, hoisting, lifting,
    loading, opening, packing, resting, stacking, unloading, unpacking, wheeling]
  window frame: [attaching, constructing, fastening, fixing, gluing, installing, leaning, painting,
    prying, sealing, sitting, stripping, vacuuming]
  watch: [adjusting, assembling, checking, examining, fixing, mending, placing, prying, repairing]
  mug: [crafting, drinking, dropping, microwaving, offering, pouring, rinsing, spilling, stirring,
    tasting, washing]
  dummy: [bandaging, blocking, breaking, brushing, burning, checking, dragging, handcuffing,
    hanging, inserting, kicking, practicing, punching, spearing, spraying, strapping, striking,
    tackling, unloading, whipping]
  deer: [admiring, aiming, brushing, catching, dragging, feeding, hunting, imitating, patting,
    shooting, subduing]
  banana: [buying, chewing, dipping, distributing, dragging, gnawing, heaving, making, mashing,
    offering, packaging, packing, peeling, picking, slicing, slipping, unloading, weighing]
  electronic device: [adjusting, assembling, attaching, checking, counting, displaying, fixing,
    inserting, installing, juggling, packaging, pressing, prying, putting, repairing, rinsing,
    selling, shopping, sketching, smashing, submerging, tuning, unpacking, unveiling]
  whisk: [cooking, licking, making, mashing, stirring, tasting]
  block (shape): [arranging, chiseling, counting, juggling, sketching, stacking]
  pestle: [crushing, grinding, mashing]
  sack: [arranging, burning, carrying, carting, distributing, eating, emptying, loading, making,
    opening, stapling, unloading]
  microscope: [adjusting, assembling, dissecting, examining, hunching, inserting, operating,
    repairing, spying, tuning, working]
  canvas: [assembling, attaching, covering, decorating, erasing, folding, gluing, mending,
    painting, pumping, raking, repairing, sewing, sketching, stapling, stretching, wrapping]
  hook: [attaching, catching, cleaning, clearing, crushing, destroying, docking, dragging,
    emptying, fastening, hoisting, inserting, mending, mining, pricking, shredding, tearing,
    unloading]
  furniture: [applying, assembling, attaching, brushing, burning, carting, constructing, cramming,
    destroying, dragging, dusting, extinguishing, fastening, fixing, gluing, heaving, lifting,
    loading, mending, painting, photographing, prying, scrubbing, sealing, shopping, sketching,
    stapling, unloading]
  contract: [educating, signing, tearing, writing]
  oil: [applying, brushing, burning, checking, cleaning, dipping, drinking, dripping, filling,
    igniting, manicuring, mining, moistening, pouring, shopping, smearing, spraying, washing,
    whisking, wiping]
  construction paper: [attaching, coloring, folding, gluing, making, pasting]
  small balloon: [attaching, counting, filling, inflating, pasting, pricking, releasing, throwing]
  jet: [assembling, disembarking, fueling, piloting]
  power drill: [assembling, attaching, building, constructing, examining]
  bread dough: [breaking, dipping, mashing, pinching]
  baseball game: [autographing, coaching, ducking, flinging, hitting, hurling, practicing, sliding,
    throwing, videotaping]
  light: [adjusting, assembling, attaching, checking, decorating, dusting, examining, fastening,
    fixing, installing, interrogating, measuring, mining, pressing, prying, putting, repairing,
    staring, stripping, tipping]
  picture: [assembling, attaching, autographing, decorating, drawing, hanging, lacing, pasting,
    pressing, tearing, unveiling]
  car door: [adjusting, fastening, fixing, gluing, inserting, kicking, leaning, locking, opening,
    painting, prying, spraying, steering, unlocking]
  scarf: [adjusting, attaching, covering, crafting, dyeing, folding, putting, twisting, tying,
    wrapping]
  cargo: [dropping, filling, loading, unloading, unpacking, wheeling, wrapping]
  sled: [dragging, loading, operating, pulling, riding, sliding]
  power tool: [assembling, attaching, fastening, nailing, repairing, trimming]
  dip: [dipping, microwaving, scooping, sprinkling]
  doll: [admiring, attaching, bandaging, brushing, burying, buttoning, carrying, combing,
    decorating, disciplining, dragging, embracing, feeding, giving, gluing, hugging, inserting,
    measuring, mending, nuzzling, patting, photographing, prying, pushing, rocking, snuggling,
    spanking, strapping, stuffing, wheeling]
  tissue: [applying, cleaning, clearing, crushing, folding, gluing, moistening, scrubbing,
    shopping, wiping, wrapping]
  cabinet: [applying, attaching, building, cleaning, dusting, fastening, fixing, gluing, hanging,
    installing, locking, nailing, opening, painting, placing, pushing, repairing, scraping,
    stapling, wrapping]
  bean: [counting, emptying, harvesting, mashing, picking, placing, scooping, shelling, soaking]
  conducting wire: [adjusting, assembling, attaching, crafting, fixing, igniting, installing,
    putting, repairing, stripping, taping, unplugging]
  curtain: [cleaning, hanging, opening, pressing, taping, unveiling]
  gift: [folding, giving, helping, offering, tugging, tying, wrapping]
  bulldozer: [building, bulldozing, clearing, crushing, destroying, farming, fueling, harvesting,
    loading, mining, plowing, repairing, stripping, tilling]
  suit: [buttoning, cleaning, hanging, parachuting, pinning, strapping]
  long thin stick: [buttering, manicuring]
  lettuce: [biting, chewing, chopping, drying, eating, emptying, farming, feeding, harvesting,
    picking, rinsing, shelving, shredding, slicing, washing]
  javelin: [competing, hurling, throwing]
  windshield: [hitting, kissing, placing, scraping, smashing, washing, wiping]
  lid: [attaching, buttering, covering, gluing, licking, nailing, poking, prying, putting, sealing,
    smashing, taping]
  helicopter: [assembling, attaching, boarding, disembarking, drawing, dropping, ducking, ejecting,
    fueling, hoisting, loading, piloting, unloading]
  french fries: [admiring, chewing, cooking, dining, dipping, eating, frying, licking, scooping,
    stuffing, tasting]
  pad: [blocking, deflecting, hitting, inserting, jumping, kicking, kneeling, moistening,
    moisturizing, parachuting, practicing, pressing, putting, scrubbing, spearing, striking,
    taping, vaulting, wrapping]
  cigar: [biting, clipping, igniting, lighting, packaging, placing, selling, smelling, sniffing,
    sucking, wrapping]
  fish (food): [barbecuing, dining, dissecting, frying, placing, pouring, selling, spearing,
    stuffing]
  jam: [buying, making, packaging, pouring, scooping, selling, smearing, spreading, tasting]
  hay bale: [carrying, harvesting, leaning, loading, stacking, throwing, unloading]
  garden hose: [bathing, cleaning, drinking, exterminating, filling, gardening, rinsing, spraying,
    sprinkling, washing, watering, wetting]
  bar (of soap): [admiring, baking, decorating, displaying, eating, moistening, offering, paying,
    prying, serving, smashing, spreading, sprinkling, stuffing, tasting]
  spatula: [building, cooking, dipping, distributing, fastening, filling, licking, loading, making,
    mashing, smearing, spreading, stirring, tasting]
  home plate: [eating, leaping, licking, microwaving, rinsing, scraping, sliding, spilling,
    tripping]
  mortar: [crushing, grinding, mashing, rinsing]
  garlic: [chopping, crushing, eating, mashing, peeling, slicing]
  pumpkin (fruit): [carving, crafting, dipping, farming, loading, pasting, photographing, picking,
    putting, scooping, scraping, slicing, weighing]
  wok: [cooking, frying, stirring]
  prawn: [breaking, chewing, dining, dipping, dissecting, frying, grilling, packing, peeling,
    shelling, sniffing, unloading]
  van: [cramming, driving, extinguishing, fording, fueling, lifting, loading, pulling, pushing,
    scrubbing, unloading, washing]
  candy: [baking, chewing, counting, crushing, decorating, eating, fastening, filling, giving,
    licking, making, measuring, offering, packaging, poking, pricking, scooping, selling, smashing,
    sprinkling, squeezing, staring, stuffing, tasting, yanking]
  spreader: [applying, building, buttering, constructing, spreading]
  monitor: [checking, displaying, examining, inflating, measuring, pressing, pricking, providing,
    smashing]
  tennis racket: [aiming, bouncing, destroying, hitting, practicing, striking, swinging]
  pocket (hollow): [scooping]
  branchlet: [burning, carrying, chewing, dragging, igniting, lighting, pruning]
  small hard fruit: [counting, crushing, feeding, giving, grinding, making, mashing, putting,
    scooping, sowing, spitting, stuffing]
  buckle: [adjusting, buckling, fastening, putting, strapping]
  grave: [burying, decorating, destroying, filling, guarding, moistening, peeing, placing, putting,
    saluting, urinating]
  spindle: [spinning]
  food grain: [arranging, cramming, crushing, drying, emptying, feeding, gluing, grinding, mashing,
    mowing, packaging, scooping, selling, shoveling, spilling, sprinkling, stirring]
  check: [displaying, giving, inserting, providing, signaling, signing, writing]
  tortilla: [baking, buttering, decorating, feeding, folding, frying, licking, making, smearing,
    spreading, sprinkling, wrapping]
  stuffing: [stuffing]
  dishwasher: [adjusting, dusting, fixing, loading, placing, putting, repairing, stacking,
    unloading]
  plaster: [applying, chiseling, covering, decorating, dipping, mending, molding, repairing,
    spreading, stripping, taping]
  reaper: [farming, harvesting]
  trunk: [carving, chopping, dragging, hoisting, kicking, measuring, nailing, resting, stripping,
    trimming]
  sample: [examining, measuring, pouring, signaling, weighing]
  cigar lighter: [attaching, igniting, lighting]
  wall socket: [checking, fixing, inserting, installing, measuring, placing, putting, repairing,
    taping]
  letter: [erasing, inserting, kissing, making, offering, opening, pasting, placing, putting,
    reading, sealing, signing]
  rake: [cleaning, clearing, constructing, drawing, drying, emptying, farming, fixing, gardening,
    scooping, sweeping, tilling, trimming, weeding]
  spray gun: [moistening, painting, repairing, spraying]
  gate: [ducking, fixing, guarding, leaning, leaping, locking, mending, opening, painting, pushing,
    unlocking]
  grain: [distributing, drying, feeding, filling, grinding, harvesting, loading, mashing,
    microwaving, mowing, pouring, pumping, raking, shoveling, shredding, unloading, weighing]
  pillow: [blocking, bouncing, crafting, cramming, hugging, kneeling, microwaving, punching,
    resting, sewing, sliding, slouching, snuggling, stuffing, vacuuming]
  roller: [constructing, grinding, mending, painting, peeling, scraping, spreading]
  booklet: [arranging, assembling, autographing, distributing, putting, shelving, working, writing]
  doorway: [assembling, descending, ducking, guarding, leaning, locking, sealing, stripping,
    welding]
  seed: [covering, crushing, dropping, feeding, placing, potting, putting, rinsing, scooping,
    spitting, sprinkling, watering]
  mill: [crushing, grinding, mashing, sharpening, shredding]
  clay: [attaching, carving, decorating, kneading, molding, poking, pressing]
  musical instrument: [attaching, crafting, performing, practicing, pressing, shopping, tuning]
  chip (electronic): [adjusting, assembling, attaching, fastening, fixing, inserting, installing,
    measuring, peeling, placing, prying, repairing, unplugging]
  automobile mechanic: [strapping]
  crop: [whipping]
  fur: [caressing, checking, clipping, combing, covering, scraping, shearing, stripping, stroking,
    trimming]
  cupcake: [baking, cramming, decorating, eating, making, photographing, poking, putting, scooping,
    spreading, sprinkling, tasting]
  seat: [cramming, fastening, fixing, kicking, resting, sitting, strapping, vacuuming]
  comforter: [chewing, gnawing, sucking]
  ladder: [assembling, attaching, boarding, building, climbing, clinging, constructing, descending,
    falling, harvesting, installing, mending, placing, repairing, resting, stumbling, tripping,
    vaulting]
  drawer: [assembling, attaching, fastening, fixing, folding, installing, locking, opening,
    pasting, placing, prying, shelving, stripping, tipping, unlocking, unpacking]
  leash: [attaching, climbing, dragging, tugging, yanking]
  screen: [covering, displaying, dragging, fastening, fixing, mending, pasting, pressing, prying,
    vacuuming]
  bridal gown: [adjusting, admiring, buttoning, covering, lacing]
  compact disk: [autographing, browsing, buying, cleaning, hanging, inserting, loading, placing,
    working]
  switch: [fixing, flicking, installing, mending, pressing, prying, repairing, turning]
  trailer: [dragging, loading, nailing, pulling, pushing, shoveling, towing, tying, unloading,
    wheeling]
  jeep: [descending, driving, fording, pushing, riding, wheeling]
  air hammer: [attaching, breaking, constructing, crushing, destroying, mending, mining, nailing,
    operating, prying, ramming, repairing]
  punch: [deflecting, ducking]
  stalk: [clipping, picking, pinching, pruning, prying, scooping, scraping, shredding, trimming,
    yanking]
  puck: [deflecting, hunching, prying, tripping]
  pie: [baking, brushing, buttering, cooking, decorating, dining, displaying, eating, hurling,
    molding, packing, pinching, placing, poking, pressing, putting, smashing, smelling, sprinkling,
    stuffing]
  bark: [constructing, peeling, scraping, stripping]
  feather: [attaching, clipping, decorating, dipping, drawing, dropping, dusting, pasting,
    stroking, tickling, trimming, writing]
  frame: [attaching, constructing, covering, crafting, fastening, fixing, gluing, hanging,
    installing, measuring, nailing, prying, repairing, sealing, smashing, stapling, tilting]
  hose (garment): [attaching, extinguishing, inserting, spraying, unplugging]
  outdoors: [admiring, descending, dusting, emerging, emptying, exercising, guarding, leaping,
    locking, painting, performing, spilling, stripping, stuffing, whistling]
  spear: [flinging, hurling, throwing]
  laundry: [drying, hanging, loading, putting, repairing]
  picture frame: [assembling, decorating, dipping, dusting, fastening, gluing, hanging, moistening,
    nailing, stapling, taping]
  jean: [buckling, buttoning, buying, decorating, dyeing, making, measuring, mending, pinning,
    stripping, stuffing, yanking]
  plug: [inserting, repairing, unplugging, yanking]
  formula: [feeding]
  subdivision: [clearing, pruning, smelling, stripping, trimming, tugging, waving]
  frost: [decorating, making, molding, spreading, squeezing, whisking]
  hand glass: [checking, examining, spying]
  rabbit: [catching, drawing, feeding, hunting, injecting, nuzzling, patting, restraining,
    shearing, spearing, stroking]
  drum sander: [building, clipping, constructing, fixing, grinding, making, mending, operating,
    scraping, sharpening, spreading, stripping, wetting]
  backhoe: [assembling, breaking, building, burying, clearing, constructing, destroying, emptying,
    farming, loading, mining, plowing, scooping, unloading]
  vine: [picking, pinching, pruning, swinging, trimming]
  wooden spoon: [cooking, drumming, scooping, stirring]
  water bottle: [cleaning, distributing, drinking, emptying, filling, gardening, offering, opening,
    paying, squeezing]
  poster: [admiring, attaching, autographing, coloring, displaying, folding, gluing, hanging,
    making, pasting, putting, reading, signing, unveiling]
  sugar: [dipping, feeding, molding, pouring, scooping, spilling, sprinkling, squeezing, weighing,
    whisking]
  sculpture: [admiring, arranging, assembling, attaching, carving, chiseling, crafting, decorating,
    destroying, dusting, guarding, imitating, immersing, making, molding, peeing, photographing,
    pinching, scraping, scrubbing, smashing, unveiling, welding]
  drumstick (food): [chewing, drumming]
  golf ball: [aiming, clenching, dropping, flicking, hitting, hunching, placing, practicing,
    pushing, putting, retrieving]
  boxing glove: [attacking, autographing, deflecting, hitting, striking]
  cocoa: [dipping, drinking, eating, molding, pouring, smearing, smelling, sprinkling, stirring]
  powder: [drenching, dropping, filling, grinding, loading, making, moistening, pouring, scooping,
    smearing, sniffing, spilling, sprinkling, weighing]
  pestle (heavy): [crushing, grinding, mashing, smashing]
  saliva: [ejecting, spitting]
  American flag: [burning, folding, saluting, waving]
  chewing gum: [chewing, peeling, putting]
  arts and crafts: [applying, arranging, assembling, attaching, crafting, educating, filling,
    gluing, lacing, making, molding, selling, shopping]
  cash machine: [inserting, operating, paying]
  punching bag: [hitting, kicking, pressing, punching, striking, tackling]
  hedge trimmer: [clipping, mowing, pruning, trimming]
  hurdle: [competing, jumping, leaping, tripping, vaulting]
  cleansing agent: [applying, carrying, cleaning, dipping, dusting, ejecting, lathering,
    moistening, moisturizing, scrubbing, smearing, smelling, spraying, wiping]
  photograph: [admiring, arranging, assembling, autographing, checking, decorating, displaying,
    gluing, interrogating, pasting, signing]
  puzzle: [arranging, assembling, inserting, placing, pressing, putting]
  counter: [cleaning, dripping, dusting, fixing, gluing, hunching, installing, leaning, mopping,
    placing, prying, putting, resting, retrieving, scraping, scrubbing, sitting, slipping,
    smearing, vacuuming, vaulting, wiping]
  harness: [adjusting, attaching, buckling, climbing, descending, dragging, fastening, hoisting,
    pulling, putting, sliding, strapping, weighing]
  bouquet: [adjusting, arranging, catching, crowning, flinging, giving, kissing, offering, pinning,
    wrapping]
  water faucet: [attaching, bathing, drinking, fetching, filling, pouring, providing, washing,
    wetting]
  drawing: [coloring, crafting, displaying, drawing, erasing, examining, gluing, making, measuring,
    practicing, recording, sketching]
  snowplow: [clearing, plowing]
  bowling pin: [flicking, juggling]
  plastic bag: [buttering, cleaning, distributing, drinking, emptying, filling, giving, injecting,
    packaging, packing, pouring, putting, raking, scooping, sealing, squeezing, stuffing, tearing,
    wrapping]
  ski: [descending, flipping, scraping, sharpening, skating, sliding, splashing]
  scissors hold: [arranging, assembling, crafting, dissecting, harvesting, helping, mending,
    opening, operating, practicing, sewing, sharpening, shredding, stitching, trimming]
  present: [distributing, giving, offering, putting, shaking, tugging, unpacking, wrapping]
  luggage compartment: [loading, opening, packing, placing, putting, scrubbing, stuffing,
    unloading, vacuuming]
  rack: [constructing, distributing, drying, farming, fastening, hanging, lifting, locking,
    microwaving, placing, putting, shelving]
  Frisbee: [deflecting, flinging, hurling, practicing, shooting, throwing]
  ramp: [bouncing, breaking, climbing, covering, crashing, descending, docking, falling, flipping,
    jumping, leaping, loading, pouring, scrubbing, sliding, smearing, unloading]
  chemical: [injecting, pouring, spraying, stirring]
  spectacles: [adjusting, crafting, crushing, examining, gluing, mending, placing, putting,
    shelving, sketching, squinting, tilting]
  knob: [adjusting, attaching, gluing, locking, tuning, turning, unplugging]
  hog: [chasing, counting, dissecting, dragging, feeding, giving, hoisting, hunting, inserting,
    kissing, packing, patting, providing, prying, restraining, spearing, tattooing]
  avocado: [feeding, mashing, peeling, scooping, shelling, slicing, smelling, sprinkling]
  whistle: [whistling]
  mortar (masonry): [building, constructing, filling, gluing, spreading]
  lance: [attacking, deflecting, fishing, flinging, guarding, hurling, inserting, practicing,
    throwing]
  part: [assembling, constructing, fixing, inserting, placing, tasting, trimming]
  canvass: [applying, painting, pouring, scrubbing, sketching, smearing]
  cement: [applying, building, constructing, dropping, filling, making, placing, pouring, smearing,
    spreading, stripping]
  pastry: [adjusting, baking, brushing, buttering, cooking, decorating, dipping, eating, frying,
    microwaving, smearing, spreading, sprinkling, weighing, whisking, wrapping]
  cock: [assembling, building, fastening, hitting, installing, ramming, repairing, smashing]
  stretcher: [heaving, loading, strapping, wheeling]
  fleece: [clipping, shearing]
  bolt: [adjusting, attaching, fastening, fixing, grinding, inserting, measuring, prying, sealing,
    striking, tuning]
  triangle: [drawing, folding, pasting]
  power cord: [inserting, unplugging]
  gas tank: [filling, pumping]
  collar: [adjusting, buttoning, covering, dragging, inserting, pinning, tugging, tying, yanking]
  package: [carrying, carting, distributing, dragging, heaving, loading, opening, placing,
    pressing, providing, signing, tying, wrapping]
  rocket: [assembling, crafting, dragging, filling, flinging, launching, leaping, loading]
  panel: [attaching, fastening, fixing, installing, knocking, mending, nailing, placing, prying,
    repairing, scrubbing, sealing, stripping, taping, welding]
  vote: [counting, distributing, dropping, inserting, offering, putting]
  domestic ass: [drawing, leading, loading, nuzzling, pinning, plowing, pulling, riding, whipping]
  vaccine: [injecting, providing]
  shaving foam: [lathering, shaving]
  ink: [applying, decorating, dipping, drawing, dripping, erasing, filling, injecting, making,
    scraping, smearing, unpacking]
  jewelry: [admiring, attaching, browsing, buying, crafting, displaying, giving, making,
    photographing, repairing, selling, shopping, weighing]
  instrument: [arranging, cleaning, dissecting, examining, gluing, inserting, measuring,
    moisturizing, performing, pouring, practicing, pricking, repairing, rinsing, stripping,
    tattooing, trimming, tuning]
  measuring stick: [building, checking, fixing, gardening, immersing, measuring, mending, sewing,
    wheeling]
  calf: [feeding, milking, patting, throwing, tying]
  pancake: [cooking, eating, flipping, frying, pouring, serving, staring]
  boot: [brushing, buckling, crafting, crushing, distributing, emptying, fastening, fixing,
    kicking, lacing, licking, mending, pouring, splashing, strapping, striking, tying, washing,
    wetting]
  aerosol: [coloring, exterminating, igniting, painting, providing, sealing, spraying, wetting]
  lollipop: [dipping, licking, poking, sucking, tasting, twirling]
  nut: [buying, chopping, crushing, dipping, feeding, foraging, peeling, shelling, sprinkling]
  deck: [assembling, attaching, building, cleaning, clearing, descending, emptying, fastening,
    fixing, hoisting, jumping, prying, putting, repairing, rinsing, scrubbing, sitting, smashing,
    spraying, sweeping, washing]
  claw: [clipping, fishing, loading, trimming]
  wax: [applying, dipping, dripping, installing, moistening, molding, pouring, sealing, stripping]
  eyelash: [applying, brushing, curling, dripping, putting, rubbing, smearing, wiping]
  clock: [adjusting, cleaning, decorating, disciplining, displaying, fixing, hanging, hurling,
    measuring, mending, placing, repairing, shouting, sketching, smashing, tuning]
  shopping cart: [carting, pushing, wheeling]
  thermometer: [adjusting, checking, examining, inserting, measuring]
  bottle opener: [opening, prying, uncorking]
  salt: [packing, pinching, pouring, putting, raking, shoveling, sprinkling]
  hot dog: [cooking, cramming, grilling, lighting, stuffing]
  walking stick: [descending, fording]
  lion: [caressing, chasing, dragging, dropping, hugging, patting, photographing, riding, rubbing,
    spearing, stroking, subduing, tickling]
  pottery: [applying, carving, crafting, decorating, displaying, grinding, hunching, making,
    molding, operating, placing, spraying, unpacking]
  sausage: [barbecuing, grilling, measuring, sealing, slicing]
  hoist: [assembling, attaching, emptying, hoisting, igniting, installing, operating]
  canister: [emptying, exterminating, filling, loading, pouring, signaling, spraying]
  doorframe: [dusting, fixing, hanging, installing, leaning, making, nailing, painting, sealing,
    stripping]
  gym shoe: [lacing, making]
  circuit board: [adjusting, assembling, building, dusting, fixing, inserting, installing, mending,
    placing, prying, repairing, unplugging, working]
  sport utility: [assembling, cramming, driving, fording, fueling, kicking, loading, pulling,
    ramming, riding]
  noodle: [chewing, cooking, crushing, eating, feeding, frying, microwaving, packaging, pouring,
    putting, scooping, selling, soaking]
  locker: [attaching, cleaning, dusting, installing, leaning, locking, measuring, opening,
    operating, placing, prying, putting, unlocking, unpacking]
  telescope: [adjusting, checking, examining, operating, spying]
  camel: [fording, hoisting, leading, loading, milking, plowing, riding, strapping]
  crown (wreath): [crowning, placing]
  stone: [baking, carving, chiseling, grinding, mopping, stacking]
  toe: [applying, clipping, dipping, pinching, pricking, scraping, scratching, soaking, strapping,
    stretching, sucking, taping, trimming]
  sealant: [applying, fixing, mending, molding, sealing, spilling, spraying]
  epoxy: [applying, fixing, gluing, repairing]
  gurney: [carrying, lifting, pushing, strapping, unloading, wheeling]
  boodle: [harvesting, shredding]
  straw: [braiding, building, covering, crushing, feeding, fixing, harvesting, making, stuffing,
    sucking, tasting]
  curler: [combing, curling, wrapping]
  teapot: [making, pouring]
  pan: [baking, buttering, eating, emptying, extinguishing, mining, packing, placing, potting,
    pouring, prying, sealing, sprinkling]
  spray: [attacking, cleaning, combing, exterminating, smearing, spraying, weeding]
  map: [checking, displaying, drawing, educating, examining, folding, pinning, putting, reading,
    signing, sketching, tilting, working]
  puppy: [caressing, checking, clipping, embracing, hugging, nuzzling, patting, reassuring,
    rubbing, snuggling, socializing, wetting]
  light bulb: [adjusting, decorating, drawing, fixing, giving, microwaving, packaging, prying,
    putting, sketching, smashing, squeezing]
  paper towel: [buttering, cleaning, dipping, drying, dusting, microwaving, scrubbing, washing,
    wiping]
  coloring book: [coloring]
  leather: [attaching, braiding, coloring, displaying, dyeing, fastening, gluing, inserting,
    making, scraping, sewing, shearing, wetting]
  property: [cramming, loading, packing, unpacking]
  hypodermic syringe: [applying, attaching, injecting, inserting, poking, pricking]
  peanut butter: [dipping, smearing, spreading, stuffing, tasting]
  clamp: [adjusting, assembling, attaching, building, fastening, fixing, installing, mending,
    repairing, stitching, welding]
  hammock: [assembling, hoisting, resting, swinging]
  pick: [carving, checking, cleaning, combing, dissecting, farming, fixing, locking, mining,
    poking, prying, repairing, stripping]
  contact: [inserting, placing, putting]
  sewing needle: [attaching, fastening, mending, poking, sewing, stitching]
  square: [counting, drawing, folding, sketching]
  chopping board: [baking, cleaning, cooking, filling, grinding, hunching, making, placing,
    stripping, wiping]
  stadium: [helping, microwaving, parachuting, plummeting, pouring, wetting]
  milking machine: [milking]
  circuit: [adjusting, applying, assembling, building, checking, displaying, fixing, inserting,
    installing, practicing, repairing, sealing, sketching]
  voice: [disciplining, interrogating, operating, performing, practicing, recording]
  putty: [applying, examining, fastening, mending, molding, pasting, placing, sealing, spreading,
    stripping]
  battery: [adjusting, assembling, checking, fixing, igniting, measuring, placing, poking, prying,
    repairing, unplugging]
  metro: [boarding, commuting, cramming, driving]
  softball: [flinging, hitting, pitching, throwing]
  coat: [buckling, buttoning, covering, distributing, drenching, dusting, fastening, hanging,
    pinning, putting, sewing, wrapping]
  base: [kneeling, sliding, slipping, smashing, sweeping, tripping]
  small thin stick: [admiring, carrying, fetching, poking]
  butterfly: [catching, chasing, drawing, photographing, releasing]
  tarpaulin: [assembling, attaching, covering, dragging, drying, farming, fastening, harvesting,
    installing, raking]
  pill: [counting, crushing, dropping, emptying, feeding, giving, inserting, paying, pouring,
    pressing, putting, spilling, stacking, tasting]
  shower: [cleaning, fixing, installing, peeing, rinsing, scrubbing, soaking, washing]
  riding mower: [mowing]
  skirt: [mending, stripping, twirling, twisting, yanking]
  elevator: [building, cramming, installing, loading, operating, tipping, unloading]
  tabletop: [applying, scooping, smearing, stripping]
  undertaking: [building, displaying, fixing, working]
  hobby: [riding, rocking]
  sheet (paper): [counting, covering, igniting, offering, packaging, pasting, tearing, wetting]
  flower arrangement: [arranging, decorating]
  float: [dragging, floating, inflating, pulling, pumping, riding]
  ball (sphere): [admiring, flicking, folding, hugging, juggling, lifting, twirling]
  butcher knife: [chopping, cooking, sharpening]
  spinning wheel: [spinning, twirling]
  steel: [assembling, building, carving, constructing, igniting, installing]
  herb: [chopping, cooking, crushing, placing, smelling, sniffing, sprinkling]
  hoop: [assembling, clinging, displaying, dragging, inserting, juggling, offering, practicing,
    pulling, repairing, stacking, throwing, twirling]
  light (radiation): [adjusting, checking, fixing, installing, mining, signaling, twirling]
  peg: [tuning]
  bull: [chasing, feeding, hunting, leading, leaping, riding, spearing, yanking]
  buffer: [cleaning, crafting, dusting, grinding, manicuring, repairing, scrubbing, stripping]
  doorknob: [attaching, dusting, fixing, installing, locking, measuring, opening, prying, turning,
    unlocking]
  umbrella: [carrying, covering, displaying, drenching, ducking, guarding, helping, opening,
    poking, smashing, throwing, twirling, wetting]
  target: [aiming, ejecting, flinging, hurling, parachuting, shooting, throwing]
  cap: [counting, fastening, flinging, hurling, injecting, installing, mending, prying, sealing,
    throwing]
  bloom: [admiring, arranging, counting, offering, photographing]
  magazine: [admiring, autographing, browsing, buying, gluing, packaging, placing, providing,
    reading, selling, shelving, tearing]
  brassiere: [adjusting, burning, cramming, fastening, hanging, rinsing, shopping, stripping]
  pepper: [biting, buying, chopping, crushing, injecting, making, measuring, rinsing, slicing,
    smelling, sprinkling, tasting, washing]
  swab (cotton): [adjusting, applying, cleaning, coloring, dipping, dripping, dusting, examining,
    inserting, manicuring, moistening, scrubbing, smearing]
  equipment: [arranging, attaching, extinguishing, heaving, hoisting, inflating, kneeling, loading,
    measuring, mining, operating, painting, practicing, pushing, sitting, squeezing, strapping,
    swinging, unloading, unpacking, wheeling, working]
  blazer: [buttoning, measuring, pinning, putting, selling]
  Gallus gallus: [chasing, clipping, dipping, drying, farming, feeding, frying, kissing, patting,
    selling, stuffing, trimming, wringing]
  garbage: [bulldozing, clearing, destroying, emptying, extinguishing, picking, raking, retrieving,
    scooping, shoveling, shredding, unloading]
  turkey: [carving, cooking, distributing, eating, farming, frying, hunting, serving, slicing,
    sniffing, stuffing]
  eyeliner: [applying, brushing, dripping]
  gym mat: [dropping, hunching, jumping, kicking, kneeling, leaning, lifting, pinning, resting,
    sitting, vaulting]
  framework: [assembling, attaching, building, constructing, fastening, fixing, leaning, nailing,
    placing, repairing, stapling, strapping, tipping]
  snake: [biting, catching, covering, dissecting, drawing, drinking, nuzzling, offering, patting,
    putting, releasing, restraining, weighing, wrapping]
  club: [assembling, destroying, juggling, smashing]
  cracker: [baking, counting, crushing, dipping, eating, feeding, mashing, shopping, spreading,
    sprinkling]
  plastic wrap: [covering, packing, prying, sealing, strapping, stretching, taping, wrapping]
  vegetable (plant): [buying, chopping, cooking, prying, watering]
  helmet: [autographing, buckling, drawing, fastening, hitting, knocking, ramming, strapping,
    yanking]
  pad (paper): [erasing, offering, sketching]
  cast: [adjusting, assembling, dipping, fixing, making, molding, pouring, stripping]
  turtle: [bothering, catching, chasing, dissecting, dragging, drawing, hoisting, patting,
    releasing, stroking, tickling]
  frog: [dissecting, injecting, licking, molding]
  Christmas bush: [decorating, farming, folding, hanging, putting, smelling]
  dart: [aiming, flinging, pricking, throwing]
  spice: [crushing, making, scooping, sprinkling]
  countertop: [cleaning, dusting, leaning, mashing, scraping, scrubbing, stapling, wiping]
  ring: [admiring, attaching, giving, inserting, kissing, offering, placing, putting, shopping]
  can opener: [cooking, opening]
  loom: [crafting, hunching, inserting, practicing, spinning]
  bow and arrow: [aiming]
  kabob: [barbecuing, dipping, eating, grilling]
  straw (tube): [arranging, attaching, chewing, decorating, drinking, feeding, immersing, poking,
    stirring, stuffing, sucking, taping, tasting]
  watermelon: [carving, chewing, crushing, eating, lifting, scooping, slicing, smashing, tasting,
    unloading]
  medical specialty: [buying, dripping, educating, injecting, moistening, soaking, spilling]
  machinery: [adjusting, assembling, bathing, fixing, sealing]
  fishnet: [arranging, catching, dragging, flinging, mending, repairing]
  coffin: [burying, carrying, decorating, locking, nailing, placing, rotting, saluting, wheeling]
  at-bat: [destroying, hitting, smashing, striking]
  duck: [counting, cramming, drawing, feeding, hunting, releasing, stroking]
  jigsaw puzzle: [arranging, assembling, inserting, placing, putting]
  cutter: [attaching, building, chopping, cleaning, clipping, fixing, grinding, installing,
    pruning, repairing, slicing, trimming]
  short ribs: [barbecuing, dining, eating, grilling, peeling, slicing, stripping]
  cell division spindle: [spinning]
  mast: [hoisting]
  belt: [adjusting, attaching, buckling, spanking, strapping, stripping, tying, unloading]
  basketball game: [bouncing, coaching, competing, deflecting, practicing, throwing, videotaping]
  washer: [cleaning, drying, fixing, flinging, installing, loading, repairing, unloading, washing]
  handkerchief: [dropping, wiping, wringing]
  air conditioner: [adjusting, cleaning, dusting, fixing, inserting, installing, mending, repairing]
  gap: [filling, fixing, mending, repairing, sealing, taping, tripping]
  barrel: [burning, carrying, constructing, dousing, emptying, extinguishing, filling, grinding,
    lifting, pumping, pushing, scooping, sniffing, soaking, stirring, stripping, tilting,
    unloading, wheeling]
  part (relation): [assembling, attaching, checking, grinding, inserting, pasting, repairing,
    smearing, unplugging]
  circular: [distributing, packing, placing, putting, reading, tearing]
  trailer truck: [boarding, extinguishing, fueling, loading, pulling, pumping, sowing]
  dessert: [cooking, dining, dipping, eating, filling, microwaving, serving, spreading, sprinkling,
    tasting]
  knot: [adjusting, attaching, fastening, tying]
  touch screen: [adjusting, fixing, pressing, pushing]
  banana tree: [packaging, peeling, putting, slicing, tripping, unpacking]
  pouch: [distributing, emptying, filling, folding, stuffing, unloading]
  hinge: [adjusting, assembling, attaching, brushing, fastening, fixing, grinding, installing,
    nailing, prying, repairing]
  gauze: [applying, covering, inserting, strapping, taping, wiping, wrapping]
  none: [baking, stripping]
  grout: [crashing, filling, installing, placing, scrubbing, sealing, spreading, stripping]
  stirrer: [cooking, making, stirring]
  pruner: [clearing]
  nailfile: [manicuring]
  bow instruments: [aiming, practicing, shooting, stretching, tying, yanking]
  side: [deflecting, fixing, hitting, kicking, pinching, striking, stroking]
  pastry (baked): [baking, buttering, buying, cooking, dipping, eating, frying, molding, shopping,
    sprinkling, tasting]
  nothing: [kicking, measuring, mowing, pinching, shaking]
  spaghetti: [chewing, dining, eating, smearing, stuffing, tasting]
  post: [attaching, clinging, constructing, fixing, hitting, hugging, leaning, mending, peeing,
    tying, urinating]
  nut (fastener): [adjusting, attaching, fastening, fixing, gluing, making, prying, striking,
    welding]
  fireplace: [assembling, baking, cooking, dusting, fastening, igniting, installing, lighting,
    poking]
  alcohol: [brewing, distributing, drinking, emptying, filling, grimacing, making, moistening,
    packing, pouring, spilling, staring, stirring, tasting, tilting]
  chip (potato): [dipping, eating, packaging]
  award: [decorating, displaying, examining, giving, unveiling]
  whetstone: [grinding, sharpening]
  juice: [brewing, browsing, dipping, drinking, dripping, giving, injecting, making, pouring,
    selling, shelving, spilling, sprinkling, stirring, tasting]
  dish bowl: [arranging, baking, buttering, distributing, eating, lapping, packaging, putting,
    scooping, soaking, sprinkling, stirring, washing]
  cab: [boarding, disembarking, driving, operating, paying, riding, signaling, steering]
  vent: [assembling, dusting, fastening, fixing, installing, prying, repairing, sealing, vacuuming]
  lever: [adjusting, crafting, fixing, operating, pressing, prying, pumping, steering, taping,
    tipping, yanking]
  wineglass: [drinking, rinsing, tasting]
  committee: [breaking, constructing, gluing, molding, nailing, poking, providing, prying, sealing,
    stapling, tuning, wiping]
  memorial: [guarding, hoisting, rubbing, saluting, submerging, unveiling, urinating]
  plumbing: [fixing, installing, repairing]
  popcorn: [buttering, chewing, eating, filling, selling, spilling, stuffing, throwing]
  insecticide: [spraying, sprinkling]
  marking: [decorating, drawing, erasing, practicing, sketching]
  air cushion: [bouncing, carrying, floating, inflating, landing, pumping]
  automatic rifle: [aiming, assembling, attacking, destroying, ejecting, guarding, stacking]
  gauge: [adjusting, checking, fixing, measuring, operating, pricking, pumping, taping, tuning,
    working]
  paw: [clipping, dragging, licking, shaking, taping, trimming, wrapping]
  bell: [guarding, offering, pressing, submerging, yanking]
  Rollerblade: [adjusting, practicing, skating, tripping]
  motion-picture camera: [filming]
  blade: [dissecting, farming, manicuring, opening, scraping, sharpening, shaving, shredding]
  power mower: [mowing]
  ship deck: [building, descending, falling, fastening, hunching, nailing, prying, repairing,
    scraping, scrubbing, sweeping]
  wallboard: [fastening, hanging, prying, putting, scraping, smashing, smearing, spreading]
  brass: [attaching, displaying, giving, placing, unveiling]
  edible corn: [biting, buttering, chewing, eating, farming, gnawing, picking, selling, stripping]
  belonging: [packing, unpacking]
  peeler (worker): [peeling, shredding]
  honey: [dipping, dripping, eating, filling, pouring, smearing, smelling, spreading, tasting]
  outside: [bouncing, building, clearing, constructing, drawing, emerging, emptying, fetching,
    guarding, pinching, placing, poking]
  rat: [clipping, dissecting, injecting, restraining]
  doughnut: [cooking, dipping, eating, filling, gnawing, grinding, smelling, tasting]
  banner: [brushing, carrying, displaying, folding, hoisting, installing, making, pasting,
    twirling, waving, whipping]
  lace: [assembling, fastening, making, strapping, tying]
  toenail: [applying, clipping]
  cap (lid): [attaching, dripping, fastening, feeding, fixing, inserting, placing, poking, prying,
    scooping, sealing]
  matchbox: [igniting, lighting]
  pedestal: [assembling, attaching, breaking, falling, fixing, gluing, grinding, hoisting,
    launching, lifting, painting, practicing, pressing, sliding, stumbling, vaulting]
  stove: [cooking, igniting, lighting, making, placing, poking]
  pea pod: [photographing, shelling]
  solar array: [assembling, fixing, helping, installing, placing, repairing]
  insulating material: [covering, gluing, measuring, placing, prying, spraying, stapling, stripping]
  wagon (toy): [pulling, pushing]
  liquor: [drinking, pouring, shopping]
  mailbox: [checking, inserting, leaning, opening, placing, prying, putting, retrieving]
  emery paper: [carving, crafting, mending, repairing, scrubbing, sharpening, stripping]
  sprinkler: [farming, splashing, watering]
  mandrel: [spinning]
  fan: [dusting, fixing, folding, installing, mending, operating, performing, repairing, selling,
    twirling]
  peach: [biting, carrying, eating, injecting, peeling, picking, smelling]
  bead: [arranging, attaching, counting, gluing, making, pasting, pinning, placing, scooping,
    sewing]
  music: [browsing, practicing, shopping]
  cereal: [chewing, eating, feeding, putting, scooping, spilling, stirring]
  injection: [applying, giving, grimacing, inserting, pricking, putting]
  refrigerator: [dragging, dusting, filling, fixing, putting, shelving, smashing]
  crib: [chewing, gnawing, rocking]
  teddy: [bouncing, caressing, distributing, dragging, jumping, offering, rocking, scolding,
    snuggling, staring, stuffing]
  chopstick: [arranging, catching, crafting, dipping, eating, inserting, stirring, stuffing,
    tasting]
  badge: [attaching, displaying, gluing, pinning]
  motor: [assembling, attaching, checking, fixing, operating, repairing, steering, tilting]
  CPU board: [fixing, installing, measuring, repairing]
  trail bike: [fording, pushing, riding]
  vehicle window: [destroying, scraping, smashing]
  punch bag: [attacking, kicking, practicing, punching, striking]
  seal: [dragging, hunting, patting, releasing, videotaping]
  knife weapon: [attacking, chopping, harvesting, sharpening, throwing]
  beer bottle: [displaying, drinking, filling, opening, prying, smashing, uncorking]
  champagne: [dousing, drenching, drinking, pouring, serving, spraying]
  necklace: [biting, crafting, fastening, gnawing, lacing, putting, shelving, shopping, spilling,
    tugging, tying, yanking]
  coffee bean: [emptying, grinding, making, molding, picking, raking, scooping, smelling]
  number: [counting, displaying, erasing, pinning]
  trimmer: [clearing, trimming, weeding]
  paddle: [bouncing, gluing, hurling, lacing, mashing, operating, smashing, spanking, steering,
    stirring, tripping]
  garment: [displaying, leaning, making, pressing, wrapping, wringing]
  aroma: [applying, filling, smelling, sniffing, spraying]
  water pump: [pumping]
  remote control: [chewing, locking, operating, pressing, repairing, unlocking]
  kitten: [caressing, dipping, feeding, patting, stroking]
  mouse: [biting, crushing, drawing, hitting, injecting, operating, pressing, unplugging]
  stool: [attaching, dragging, grinding, hurling, lifting, sitting, slouching, stapling]
  nipple: [feeding, kissing, licking, pinching, pressing, puckering, squeezing, sucking]
  disk drive: [destroying, fixing, inserting, installing, prying, putting, repairing]
  petal: [crushing, decorating, dropping, flinging, grinding, kissing, releasing, smelling]
  kangaroo: [feeding, patting]
  kettle: [emptying, filling, pouring, putting, rinsing, stirring, wetting]
  mouse (rodent): [dissecting, drawing, feeding, injecting, patting, restraining]
  drill press: [adjusting, assembling, installing, operating]
  bracelet: [attaching, crafting, dipping, fastening, lacing, making, putting, tying]
  desktop computer: [prying, working]
  uniform: [drying, pinning, practicing]
  mushroom: [chopping, foraging, gnawing, rinsing, scraping, yanking]
  shell: [drying, ejecting, emptying, hurling, loading, pasting, stacking]
  packet: [assembling, displaying, distributing, nipping, opening, smelling]
  television: [admiring, cleaning, displaying, dusting, hugging, imitating, installing, peeing,
    providing, smashing, staring, unpacking]
  computer keyboard: [pressing, smashing, unlocking]
  tortilla chip: [crushing, dipping, frying, hugging, licking, scooping]
  ballot: [counting, emptying, putting, reading]
  donkey: [chasing, leading]
  carton: [eating, opening, scooping, shaking]
  artwork: [admiring, arranging, attaching, displaying, nailing, sprinkling, stroking]
  plywood: [applying, assembling, attaching, constructing, covering, fastening, gluing, nailing,
    placing, prying, scraping, stapling]
  tiger: [biting, dissecting, feeding, hunting, patting, poking, rubbing, stroking, tickling]
  loaf of bread: [biting, crushing, making, shopping]
  greens: [chopping, cooking, gluing, harvesting, making, picking, shredding, slicing, sprinkling,
    stuffing, tearing]
  figurine: [admiring, arranging, assembling, breaking, brushing, burying, decorating, destroying,
    examining, gluing, immersing, molding, putting]
  meal: [making, microwaving, serving]
  mixing bowl: [baking, pouring]
  soda can: [crushing, opening, pouring]
  blueprint: [building, coloring, constructing, drawing, examining, making, sketching]
  feline: [dissecting, patting, rubbing, stroking]
  dolphin: [brushing, feeding, hurling, patting, riding, spearing, stroking, training]
  plug (stopper): [fixing, inserting, mending, prying, unplugging]
  letter (character): [arranging, attaching, circling, counting, crafting, decorating, drawing,
    erasing, gluing, lacing, pasting]
  corncob: [eating, grinding, microwaving, stripping]
  onion: [chopping, slicing]
  varnish: [applying, spraying, stripping]
  cucumber: [chopping, covering, emptying, gnawing, making, peeling, scraping, shredding, slicing]
  case: [assembling, ejecting, making, prying, scooping, stripping, stuffing]
  paper plate: [admiring, coloring, eating, folding, gluing, pasting, placing, stapling, tilting]
  computer monitor: [dusting, leaning, packaging, prying, sketching, smashing, staring]
  squeegee: [cleaning]
  sailboat: [floating, hoisting, tipping]
  common pepper: [crushing, grinding, mashing, pricking, sprinkling, stuffing]
  clothesline: [drying, hanging, swinging]
  bear: [attacking, chasing, feeding, hugging, patting, photographing, poking, shooting, training,
    weighing]
  coffee cup: [dipping, drinking, filling, pouring]
  QWERTY keyboard: [writing]
  megaphone: [disciplining, shouting, speaking, talking]
  sniper rifle: [aiming, shooting]
  plier: [prying, stripping]
  blind: [cleaning, dusting, hanging, installing, mending, spying]
  strainer: [making, mashing, pouring, rinsing, scooping]
  clip: [attaching, counting, fastening, installing, loading, measuring, pinning, poking, sealing]
  turkey (food): [carving, dining, dripping, eating, frying, giving, serving]
  mascara: [applying, putting, smearing]
  campfire: [cooking, dousing, drawing, extinguishing, fixing, igniting, jumping, lighting, poking,
    sketching]
  paper money: [counting]
  battery (artillery): [checking, igniting, installing, measuring, prying]
  alpaca: [shearing]
  opening: [adjusting, jumping, leaping, poking, repairing, sealing, stuffing, unloading]
  cross: [burning, dragging, kissing, nailing]
  nog: [gluing, hanging, tuning]
  cream (milk): [dripping, emptying, making, molding, pouring, spreading, stuffing, whisking]
  carving: [carving, chiseling, crafting, decorating, making, moistening, molding, offering,
    packaging, unveiling, working]
  key (keyboard): [pressing, prying]
  thresher: [harvesting, shoveling]
  spade: [filling, gardening, helping, planting, sowing, spreading]
  base metal: [welding]
  wrapping: [applying, buttering, eating, licking, making, packing, tearing]
  chart: [checking, displaying, drawing, examining, measuring, pressing, providing, sketching,
    squinting]
  lobster: [barbecuing, catching, displaying, dissecting, eating, grilling, shelling, spearing,
    urinating]
  target area: [shooting]
  wooden spoon (prize): [spanking, spreading, stirring, tasting]
  tank (vehicle): [crushing, disembarking, guarding, launching, operating, riding, smashing,
    throwing]
  teacup: [dipping, drinking, pouring]
  workbench: [grinding, hunching, welding]
  machine gun: [aiming, ejecting, loading, shooting]
  grill: [constructing, cooking, drying, extinguishing, igniting, placing, stirring, welding]
  golfcart: [carting, driving]
  wreath: [arranging, attaching, carting, crafting, crowning, decorating, giving, lacing, placing,
    wrapping]
  toy: [browsing, offering, riding, scooping, washing]
  voltmeter: [checking, installing, measuring]
  scooter: [commuting, pushing, skating, wheeling]
  herb (plant): [chopping, crushing, dipping, foraging, mashing, selling, slicing, smelling,
    soaking]
  measuring instrument: [building, constructing, giving, measuring, pouring, pricking]
  applicator: [applying, exterminating, fastening, manicuring, mending, smearing]
  test tube: [dropping, emptying, examining, making, pouring]
  coconut: [drying, prying, scooping, shredding]
  bull (policeman): [dissecting]
  iron: [attaching, cleaning, covering, mending, pressing, scraping, sealing]
  page: [flipping, gluing, pasting, repairing, tearing, turning]
  bow tie: [adjusting, arranging, tying]
  beef: [frying, slicing]
  drygoods: [browsing, carting, displaying, distributing, paying, selling, shopping]
  toothpick: [dissecting, fastening, poking, pricking]
  wrapping paper: [wrapping]
  dump truck: [clearing, emptying, loading, mining, unloading, washing]
  wallet: [dropping, emptying, inserting, opening, pinching, providing, sketching]
