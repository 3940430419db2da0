import sys

import numpy as np
import pytest
from PIL import Image

from oraq_data.pictures import fonts
from oraq_data.pictures.drawing import draw_labels
from oraq_data.records import Label
from support import run


@pytest.fixture
def system_fonts(monkeypatch):
    """The machine's fonts, of which there are none until a test adds one."""
    paths = []
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", lambda: paths)
    fonts._system_font.cache_clear()
    yield paths
    fonts._system_font.cache_clear()


def drawn(text):
    label = Label(None, (5, 50, 60, 90), None)
    return np.asarray(draw_labels(Image.new("RGB", (720, 100)), [label], [text])).tobytes()


@pytest.mark.parametrize("letters", ["öü", "жю", "杯刀", "あコ", "컵칼", "कप", "ถว", "كب", "כמ"])
def test_each_script_is_drawn_without_system_fonts(letters, system_fonts):
    assert "".join(piece for piece, _ in fonts.runs(f"a {letters}", 16)) == f"a {letters}"
    assert drawn(f"hold {letters[0]}") != drawn(f"hold {letters[1]}")  # two boxes would be alike


def test_a_character_without_a_font_is_written_as_its_code(system_fonts):
    assert drawn("a \U00013000") == drawn("a U+13000")


def test_the_systems_fonts_come_last(system_fonts, tmp_path):
    from matplotlib import get_data_path

    (tmp_path / "damaged.ttf").write_text("no font")
    system_fonts += [str(tmp_path / "damaged.ttf"), f"{get_data_path()}/fonts/ttf/STIXGeneral.ttf"]
    families = [font.getname()[0] for _, font in fonts.runs("a \U0001d504", 16)]
    assert families == ["DejaVu Sans", "STIXGeneral"]


def test_latin_captions_load_no_large_font():
    code = (
        "import sys; from oraq_data.pictures.fonts import runs; runs('hold café 0.91', 16); "
        "print({'pymupdf_fonts', 'noto_cjk_sans_jp_regular'} & sys.modules.keys())"
    )
    assert run(sys.executable, "-c", code) == "set()\n"
