"""What every command relies on: safe writing, limits on what is read, and no secret in a URL."""

import os
import threading

import pytest

from oraq_data.errors import OraqError
from oraq_data.files import claim, read_json, remove_partial, walk, write_file
from oraq_data.secrets import redact
from oraq_data.settings import overlay, parse_assignments, read_yaml


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("http://alice:SECRET@host:80/a", "http://host:80/a"),
        ("https://SECRET@host/a", "https://host/a"),
        ("at 'https://host/a?sig=SECRET&b=2'.", "at 'https://host/a'."),
        ("s3://KEY:SEC/R#ET@bucket/a", "s3://bucket/a"),
        ("no model at http:/bob:SEC@RET@host/m", "no model at http:/host/m"),
        ("hf://datasets/a/b@main", "hf://datasets/a/b@main"),
        ("why? me@example.org", "why? me@example.org"),
    ],
)
def test_urls_lose_their_secrets(text, expected):
    assert str(OraqError(text)) == expected
    assert redact({"a": [text, 1]}) == {"a": [expected, 1]}


def test_a_pipe_is_written_to_and_stays_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    received = []
    reader = threading.Thread(target=lambda: received.append(pipe.read_text()))
    reader.start()
    claim(pipe, "ours", lambda _: False)
    write_file(pipe, "row")
    reader.join()
    assert received == ["row"]
    assert pipe.is_fifo()


def test_only_oraqs_own_scratch_files_are_cleared_away(tmp_path):
    for name in (".notes.partial", f".{'a' * 32}.partial"):
        (tmp_path / name).touch()
    remove_partial(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == [".notes.partial"]


def test_a_walk_follows_links_and_leaves_loops(tmp_path):
    for name in ("top/real/a", "top/__MACOSX/b", "other/c"):
        write_file(tmp_path / name, "")
    for link, target in (("again", "real"), ("loop", "."), ("real/up", ".."), ("far", "../other")):
        (tmp_path / "top" / link).symlink_to(target)
    found = [f"{folder}/{name}" for folder, names in walk(tmp_path / "top") for name in names]
    assert found == [f"{tmp_path}/top/real/a", f"{tmp_path}/top/far/c"]


def aliases(levels, each):
    lines = [f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * each)}]" for n in range(levels)]
    return "\n".join(["a0: &a0 [x]", *lines])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: &a {b: *a}", "inside its own anchor"),
        (aliases(12, 9), "aliases repeat more than"),
        (aliases(2000, 1), "levels deep"),
        ("a: " + "[" * 100_000 + "]" * 100_000, "levels deep|maximum nesting depth"),
    ],
    ids=["itself", "billions", "deep aliases", "deep"],
)
def test_yaml_past_a_limit_is_refused(text, message, tmp_path):
    (path := tmp_path / "a.yaml").write_text(text)
    with pytest.raises(OraqError, match=message):
        read_yaml(path)
    with pytest.raises(OraqError, match=message):
        parse_assignments([f"key={text}"])


def test_deep_json_and_deep_keys_are_refused(tmp_path):
    (path := tmp_path / "a.json").write_text("[" * 100_000 + "]" * 100_000)
    with pytest.raises(OraqError, match=r"a\.json is nested too deeply"):
        read_json(path)
    with pytest.raises(OraqError, match="levels deep"):
        overlay({}, {"a." * 5000: 1})


def test_no_and_on_are_words():
    assert parse_assignments(["verbs=[on, off, no, true]"]) == {"verbs": ["on", "off", "no", True]}
