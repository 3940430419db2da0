"""Small videos, written as other programs write them. A frame's shade tells its number."""

from fractions import Fraction

import av
import numpy as np

RED, SHADE = (220, 40, 30), 10


def write_video(
    path, times, codec="libx264", tick=1000, turn=None, pixel_shape=None, sound_seconds=0, **options
):
    path.parent.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(0)
    layout = {"movflags": "faststart"} if path.suffix == ".mp4" else {}
    with av.open(path.absolute(), "w", options=layout) as container:
        stream = container.add_stream(codec, min(tick, 25), options)
        stream.width, stream.height = 64, 48
        stream.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        stream.time_base = stream.codec_context.time_base = Fraction(1, tick)
        if turn:
            stream.set_display_rotation(*turn)
        if pixel_shape:
            stream.codec_context.sample_aspect_ratio = pixel_shape
        if sound_seconds:
            sound = container.add_stream("aac", 8000, layout="mono")
            silence = np.zeros((1, 8000 * sound_seconds), np.float32)
            samples = av.AudioFrame.from_ndarray(silence, "fltp", "mono")
            samples.sample_rate, samples.pts = 8000, 0
            container.mux([*sound.encode(samples), *sound.encode(None)])
        for number, time in enumerate(times):
            pixels = np.full((48, 64, 3), SHADE * number % 256, np.uint8)
            pixels[:16, :32] = rng.integers(100, 140, (16, 32, 3))
            frame = av.VideoFrame.from_ndarray(pixels)
            frame.pts, frame.time_base = round(time * tick), Fraction(1, tick)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def shade_of(picture):
    return round(np.asarray(picture)[32:, 40:].mean() / SHADE)
