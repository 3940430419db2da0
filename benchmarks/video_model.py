"""Tracks and events from a trained model: video_model.py DEMO_MODEL SCRATCH

The demo's figures keep to six places and never touch, so its model sees no one between those
places. It is first fine-tuned on stills from other drawn videos than those that are scored.
"""

import argparse
import random
from pathlib import Path
from unittest.mock import patch

from PIL import Image

import oraq
from drawn_video import SECONDS, Play, Verdict, judge, score_plays
from oraq_data.synthetic import dataset
from oraq_data.synthetic.scenes import Interaction
from stand_in import build_stand_in

STILLS, EPOCHS = {"train": 4000, "test": 100}, 12


def draw_still(name: str, look_alikes: bool) -> tuple[Image.Image, list[Interaction]]:
    rng = random.Random(name)
    play, time = Play(rng.randrange(1000, 2**31)), rng.uniform(0.5, SECONDS)
    pairs = [Interaction(*boxes, act.object, act.verb) for act, *boxes in play.truth(time)]
    return play.picture(time), pairs


def fine_tune(model: str, scratch: Path) -> Path:
    with patch.object(dataset, "draw_scene", draw_still):
        manifest = build_stand_in(scratch, "demo", scratch / "stills", drawn=STILLS)
    settings = {"init": model, "epochs": EPOCHS, "stitch.probability": 0}
    return oraq.train(manifest, "demo", scratch / "run", settings).model


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="the one that `make demo` trains, in runs/demo-demo")
    parser.add_argument("scratch", type=Path, help="a folder for the stills and the run")
    given = parser.parse_args()
    detector = oraq.Detector.load(fine_tune(given.model, given.scratch.absolute()))

    def follow(play: Play, rate: int) -> Verdict:
        play.write(given.scratch / "play.mp4", rate)
        video = detector.video(given.scratch / "play.mp4")
        return judge(play, list(video), video.events())

    print(score_plays(follow, 10))
