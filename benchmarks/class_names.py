"""How well a class finds the detector's class of another name. It downloads SigLIP 2.

    python benchmarks/class_names.py

The lists are model-labelled. `--held-out` has those on which the rule was not tuned.
"""

import sys
from pathlib import Path

from oraq.frozen import language
from oraq.frozen.names import match_classes
from oraq.frozen.text import TextVectors
from oraq.models.detectors.coco import COCO
from oraq_data.vocabulary import Vocabulary

RENAMED = """mug=cup, phone=cell phone, racket=tennis racket, bike=bicycle, sofa=couch,
television=tv, fridge=refrigerator, aeroplane=airplane, lorry=truck, doughnut=donut,
purse=handbag, rucksack=backpack, luggage=suitcase, necktie=tie, table=dining table, puppy=dog,
pony=horse, smartphone=cell phone, bat=baseball bat, football=sports ball, parasol=umbrella,
automobile=car, ship=boat, notebook computer=laptop, novel=book, shears=scissors,
flying disc=frisbee, houseplant=potted plant, water bottle=bottle, worker=person"""
FOREIGN = """hammer, screwdriver, guitar, pen, ladder, door, hat, shoe, camera, drill, broom,
pillow, towel, tomato, onion, key, rope, wheelbarrow, cigarette, newspaper, frying pan, sponge,
paintbrush, violin, helmet, box, shovel, lamp, camel, wrench"""
HELD_OUT_RENAMED = """teacup=cup, mobile phone=cell phone, racquet=tennis racket, settee=couch,
kitten=cat, cattle=cow, plane=airplane, taxi=car, scooter=motorcycle, armchair=chair,
mitt=baseball glove, basketball=sports ball, goblet=wine glass, remote control=remote,
hairdryer=hair drier, plush toy=teddy bear, lamb=sheep, burger=sandwich, stove=oven,
monitor=tv, child=person, canoe=boat, washbasin=sink, textbook=book, kitchen knife=knife"""
HELD_OUT_FOREIGN = """pliers, saw, piano, pencil, bucket, curtain, jacket, wallet, syringe, mop,
cucumber, egg, candle, hose, stapler, kettle, tape, brick, flag, fish, rabbit, drum, basket,
spatula, cable"""


def main() -> None:
    lists = (HELD_OUT_RENAMED, HELD_OUT_FOREIGN) if "--held-out" in sys.argv else (RENAMED, FOREIGN)
    pairs, foreign = ([entry.strip() for entry in text.split(",")] for text in lists)
    wanted = dict(pair.split("=") for pair in pairs) | dict.fromkeys(foreign)
    classes, vocabulary = list(COCO.values()), Vocabulary(task="active", objects=list(wanted))
    embed = TextVectors(language.describe("timm/ViT-B-16-SigLIP2"), Path.home() / ".cache/oraq")
    matches = match_classes(vocabulary, classes, {}, embed)
    found = {
        name: None if match.number is None else classes[match.number]
        for name, match in zip(wanted, matches, strict=True)
    }
    for title, names in (("renamed", list(wanted)[: len(pairs)]), ("foreign", foreign)):
        wrong = [f"{name} -> {found[name]}" for name in names if found[name] != wanted[name]]
        print(f"{title}: {len(names) - len(wrong)} of {len(names)} right. {'; '.join(wrong)}")


if __name__ == "__main__":
    main()
