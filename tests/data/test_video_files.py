"""Reading videos as cameras and editors write them, and writing them for browsers."""

from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

from oraq_data.errors import OraqError
from oraq_data.pictures.video import is_video, read_video
from oraq_data.pictures.video_writer import comment_of, writing_video
from videos import RED, shade_of, write_video

UNEVEN = [0, 0.04, 0.08, 0.5, 0.52, 1.0, 1.9, 2.0]


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.mp4", "libx264"),
        ("a.MOV", "mpeg4"),
        ("a.mkv", "libx264"),
        ("a.webm", "libvpx"),
        ("a.ts", "libx264"),  # whose clock does not start at 0
        ("a.flv", "libx264"),
    ],
)
def test_uneven_times_are_kept(name, codec, here):
    path = write_video(Path(name), UNEVEN, codec)
    assert is_video(path)
    pictures = list(read_video(path))
    assert [picture.time for picture in pictures] == pytest.approx(UNEVEN, abs=1e-3)
    assert [picture.until for picture in pictures[:-1]] == pytest.approx(UNEVEN[1:], abs=1e-3)
    assert [shade_of(picture.displayed()) for picture in pictures] == list(range(8))


@pytest.mark.parametrize("codec", ["libx264", "mpeg4", "mjpeg"])
def test_an_avi_has_even_times_although_its_frames_are_stored_out_of_order(codec, here):
    times = np.arange(12) / 25
    pictures = list(read_video(write_video(Path("a.avi"), times, codec, tick=25)))
    assert [picture.time for picture in pictures] == pytest.approx(times)


def test_fps_goes_by_time_and_not_by_count(here):
    picked = list(read_video(write_video(Path("a.mp4"), UNEVEN), fps=2))
    assert [picture.number for picture in picked] == [0, 3, 5, 6, 7]
    assert [picture.until for picture in picked[:-1]] == pytest.approx([0.5, 1, 1.9, 2])
    rounded = write_video(Path("a.mkv"), np.arange(12) / 30)
    assert len(list(read_video(rounded, fps=30))) == 12


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_a_phones_video_is_turned_upright(degrees, mirrored, here):
    (stored,) = read_video(write_video(Path("plain.mp4"), [0]))
    (turned,) = read_video(write_video(Path("a.mp4"), [0], turn=(degrees, mirrored)))
    expected = np.rot90(stored.displayed(), degrees // 90)
    assert np.array_equal(turned.displayed(), np.fliplr(expected) if mirrored else expected)
    assert turned.header.displayed_size == turned.displayed().size


def test_wide_pixels_are_stretched(here):
    (picture,) = read_video(write_video(Path("a.mp4"), [0], pixel_shape=Fraction(3, 2)))
    assert picture.displayed().size == (96, 48)


def test_hdr_is_as_bright_as_a_photograph_whatever_peak_it_states(here):
    # In PQ, 58% of the signal is a sheet of white paper, at 203 nits.
    paper = av.VideoFrame.from_ndarray(np.full((48, 64, 3), round(0.58 * 255), np.uint8))
    display = "G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,1)"
    tags = {"color_trc": "smpte2084", "color_primaries": "bt2020"}
    with av.open("a.mp4", "w") as container:
        options = {**tags, "x264-params": f"mastering-display={display}"}
        stream = container.add_stream("libx264", 25, options, width=64, height=48)
        container.mux([*stream.encode(paper), *stream.encode(None)])
    (picture,) = read_video(Path("a.mp4"))
    assert picture.displayed().getpixel((9, 9)) == pytest.approx((255, 255, 255), abs=10)


def test_a_colour_space_that_cannot_be_converted_is_named(here):
    with pytest.raises(OraqError, match=r"a\.mp4 cannot be read: its colour space"):
        list(read_video(write_video(Path("a.mp4"), [0], colorspace="ictcp")))


def read_until_damage(path):
    shades = []
    with pytest.raises(OraqError, match=f"{path} is damaged from"):
        shades.extend(shade_of(picture.displayed()) for picture in read_video(path))
    return shades


@pytest.mark.parametrize("between_frames", [False, True])
@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_a_cut_video_gives_its_start_and_is_named(name, between_frames, here):
    path = write_video(Path(name), np.arange(24) / 5, "mpeg4", tick=5)
    with av.open(path) as container:
        packet = list(container.demux())[12]
    path.write_bytes(path.read_bytes()[: packet.pos + (0 if between_frames else packet.size // 2)])
    assert read_until_damage(path) == list(range(12))


def test_no_frame_from_the_damage_on_is_given(here):
    path = write_video(Path("a.mp4"), np.arange(24) / 5, bf="0")
    with av.open(path) as container:
        packet = list(container.demux())[12]
    with path.open("r+b") as file:
        file.seek(packet.pos + packet.size // 2)
        file.write(bytes(packet.size // 2))
    assert read_until_damage(path) == list(range(12))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_sound_that_outlasts_the_pictures_is_no_damage(name, here):
    assert len(list(read_video(write_video(Path(name), [0, 0.1], sound_seconds=3)))) == 2


def test_recordings_that_were_joined_run_on(here):
    path = write_video(Path("a.ts"), np.arange(5) / 25, tick=25)
    path.write_bytes(path.read_bytes() * 2)
    assert [picture.time for picture in read_video(path)] == pytest.approx(np.arange(10) / 25)


def test_what_is_no_video_is_refused_and_a_playlist_is_not_followed(here):
    write_video(Path("real.mp4"), [0, 0.1])
    contents = {"empty": "", "text": "words", "list": "ffconcat version 1.0\nfile real.mp4\n"}
    for name, content in contents.items():
        Path(f"{name}.mp4").write_text(content)
        with pytest.raises(OraqError, match=f"{name}.mp4 cannot be read: it is not a video"):
            list(read_video(Path(f"{name}.mp4")))
    Path("code.ts").write_text("export const frames = 1;\n" * 20)
    assert not is_video(Path("code.ts"))


def test_a_written_video_has_what_browsers_need_and_keeps_times_and_colours(here):
    path = Path("a.mp4")
    with writing_video(path, "mine") as video:
        for time, until in zip(UNEVEN, [*UNEVEN[1:], 3], strict=True):
            video.add(Image.new("RGB", (65, 47), RED), time, until)
    content = path.read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")
    with av.open(path) as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt, container.duration) == ("h264", "yuv420p", 3_000_000)
    pictures = list(read_video(path))
    assert [picture.time for picture in pictures] == pytest.approx(UNEVEN)
    assert pictures[-1].displayed().getpixel((9, 9)) == pytest.approx(RED, abs=4)
    assert comment_of(path) == "mine"
