"""What video costs beside the model, in time and in memory, and how well its events hold.

Times are CPU times with torch on one thread, so that work beside the model counts in full.
"""

import io
import os
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
import psutil
import torch
from PIL import Image, ImageOps

from drawn_video import SECONDS, VOCABULARY, Play, Verdict, judge, score_plays
from oraq.checkpoints.model_file import ModelInfo, save_model
from oraq.config.recipe import load_config
from oraq.inference.detector import Detector
from oraq.inference.video.frames import Detected
from oraq.inference.video.predict import predict_video
from oraq.inference.video.tracked import Follower
from oraq.models.student import build_student
from oraq_data.pictures.video_writer import writing_video
from oraq_data.synthetic.scenes import HEIGHT, WIDTH

FULL_HD, RATE, GRAIN = (1920, 1080), 30, 14
LONG_RATE = 5


def _untrained(recipe: str) -> Path:
    """Its many unsure rows are more work for the tracker and the drawing than a trained one's."""
    config, path = load_config(recipe, "hoi"), Path(f"{recipe}.safetensors")
    torch.manual_seed(0)
    student = build_student(config.student, VOCABULARY)
    info = ModelInfo(
        student=config.student,
        detect=config.detect,
        image_size=config.image_size,
        vocabulary=VOCABULARY,
    )
    save_model(path, student.state_dict(), info)
    return path


def _pan(photo: Path, path: Path, frames: int) -> None:
    """With a camera's grain, without which there would be little to decode."""
    (width, height), rng = FULL_HD, np.random.default_rng(0)
    whole = np.array(ImageOps.fit(Image.open(photo).convert("RGB"), (width + 4 * frames, height)))
    with writing_video(path, "") as video:
        for number in range(frames):
            grain = rng.integers(GRAIN, size=(height, width, 1), dtype=np.uint8)
            pixels = whole[:, 4 * number :][:, :width].clip(max=255 - GRAIN) + grain
            video.add(Image.fromarray(pixels), number / RATE, (number + 1) / RATE)


def overhead(model: Path, path: Path, fps: float | None, draws: bool) -> str:
    """The model's passes and everything else are timed in one run, and so under the same load."""
    detector, passes = Detector.load(model, "cpu"), []
    run = detector.run

    def timed(pixels: torch.Tensor) -> object:
        began = time.thread_time()
        outputs = run(pixels)
        passes.append(time.thread_time() - began)
        return outputs

    detector.run = timed
    drawing = Path("drawn.mp4") if draws else None
    began = time.process_time()
    outcome = predict_video(detector, path.name, path, io.BytesIO(), fps, None, drawing)
    assert not outcome.faults, outcome.faults
    own, rest = sum(passes), time.process_time() - began - sum(passes)
    return (
        f"the model takes {1000 * own / outcome.frames:,.0f} ms a frame, and all else "
        f"{1000 * rest / outcome.frames:,.0f} ms ({rest / own:.1%})"
    )


def video_time(hico: Path) -> Iterator[str]:
    threads, path = torch.get_num_threads(), Path("pan.mp4")
    torch.set_num_threads(1)
    model, photo = _untrained("qpic"), min((hico / "images/test2015").glob("*.jpg"))
    _pan(photo, path, 2)
    overhead(_untrained("demo"), path, None, True)  # for the imports and the fonts
    for frames, fps in ((10, None), (60, 2)):
        _pan(photo, path, frames)
        megabits = 8e-6 * path.stat().st_size * RATE / frames
        for draws in (False, True):
            options = f"{f'--fps {fps}' if fps else 'every frame'}{', drawn' if draws else ''}"
            times = overhead(model, path, fps, draws)
            yield f"qpic on 1080p at {megabits:.0f} Mbit/s, {options}: {times}"
    torch.set_num_threads(threads)


def _repeat(source: Path, path: Path, seconds: int) -> None:
    with av.open(source) as first, av.open(path, "w") as long:
        stream = long.add_stream_from_template(first.streams.video[0])
        for start in range(0, seconds, SECONDS):
            with av.open(source) as again:
                for packet in again.demux():
                    if packet.size and start + packet.pts * packet.time_base < seconds:
                        packet.pts = packet.dts = packet.pts + round(start / packet.time_base)
                        packet.stream = stream
                        long.mux(packet)


def video_memory(_: Path) -> Iterator[str]:
    model = _untrained("demo")
    Play(0).write(Path("play.mp4"), LONG_RATE)
    for minutes in (1, 10):
        _repeat(Path("play.mp4"), Path("long.mp4"), 60 * minutes)
        outputs = "--out", os.devnull, "--events", "events.csv", "--draw", "drawn"
        command = "oraq", "predict", model, "long.mp4", *outputs
        process, peak = psutil.Popen(command, stdout=subprocess.DEVNULL), 0
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.1)
        assert process.returncode == 0
        yield f"{minutes} min at {LONG_RATE} frames/s, drawn: at most {peak >> 20:,} MiB"


def video_events(_: Path) -> Iterator[str]:
    def follow(play: Play, rate: int) -> Verdict:
        follower = Follower("play", VOCABULARY, 0.5, None)
        frames = follower.follow(
            Detected(number, number / rate, (number + 1) / rate, (WIDTH, HEIGHT), found, None)
            for number, found in enumerate(play.flickering(rate))
        )
        return judge(play, list(frames), follower.finder.events())

    return (score_plays(follow, rate) for rate in (30, 10, 4))


ROWS = video_time, video_memory, video_events
