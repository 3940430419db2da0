import itertools
import json
import os
import re
import signal
import threading
from pathlib import Path

import numpy as np
import openai.types.shared.chat_model
import pytest

from oraq_data.errors import OraqError
from oraq_pipeline.build import vectors_of
from oraq_pipeline.models import chat
from oraq_pipeline.params import DEFAULT_LANGUAGE_MODELS
from support import Handler, configure, free_port, listens, run_stages, serving, spawn, wait_for

KEY = "sk-test-0123456789"
CLASSES = ["ball", "box", "cone", "wheel"]


def listed(numbers):
    return "Here you go:\n" + "".join(
        f"{n}. **It** is being changed in way {n}.\n" for n in numbers
    )


def said(text, finish="stop", **more):
    return 200, {
        "choices": [
            {
                "index": 0,
                "finish_reason": finish,
                "message": {"role": "assistant", "content": text, **more},
            }
        ]
    }


def failed(status, code, message="no"):
    return status, {"error": {"code": code, "type": code, "message": message}}


@pytest.fixture
def server(here, monkeypatch):
    """Answers each class from its script, and with a full list once that has run out."""

    class Scripted(Handler):
        scripts, asked = {}, []

        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            noun = re.search(
                r"descriptions of (\w+) undergoing", request["messages"][0]["content"]
            )[1]
            self.asked.append(noun)
            status, body = next(self.scripts.get(noun, iter(())), said(listed(range(1, 11))))
            self.answer(status, json.dumps(body).encode(), Content_Type="application/json")

    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setattr(chat, "PATIENCE", (0, 0, 0))
    with serving(Scripted) as url:
        configure("demo-active", descriptions={"source": "openai", "base_url": url})
        run_stages("ingest")
        yield Scripted


def described(noun):
    rows = run_stages("descriptions").read("descriptions").to_pylist()
    return [row["description"] for row in rows if row["object"] == noun]


@pytest.mark.parametrize(
    ("script", "requests"),
    [
        ([failed(429, "rate_limit_exceeded"), failed(503, "overloaded")], 3),
        ([said(None, refusal="I cannot help with that.")], 2),
        ([said(listed(range(1, 10)) + "10. It is being cha", finish="length")], 2),
        ([said(listed([1, 2, 2])), said(listed(range(1, 6)))], 3),
    ],
    ids=["rate limit", "refusal", "cut off", "too few"],
)
def test_a_poor_answer_is_asked_again(server, script, requests):
    server.scripts["box"] = iter(script)
    assert described("box") == [f"It is being changed in way {n}." for n in range(1, 11)]
    assert sorted(server.asked) == sorted(CLASSES + ["box"] * (requests - 1))


def test_exhausted_quota_stops_at_once_and_keeps_what_was_paid_for(server, here, capfd):
    server.scripts["wheel"] = iter(
        [failed(429, "insufficient_quota", f"Your key {KEY} has no credit")]
    )
    with pytest.raises(OraqError, match="Add credit") as stopped:
        described("wheel")
    assert server.asked.count("wheel") == 1
    assert len(described("wheel")) == 10
    assert sorted(server.asked) == [*CLASSES, "wheel"]
    assert KEY not in str(stopped.value) + "".join(capfd.readouterr())
    assert not any(KEY.encode() in path.read_bytes() for path in here.rglob("*") if path.is_file())


def test_a_class_that_is_always_refused_is_named_and_can_be_written_by_the_user(server):
    server.scripts["cone"] = itertools.repeat(said("Sorry, no."))
    with pytest.raises(OraqError, match=r"descriptions of: cone\..*descriptions\.own"):
        described("cone")
    Path("own.yaml").write_text("Cone:\n  - The cone is being stacked.\n")
    params = Path("params.yaml")
    params.write_text(
        params.read_text().replace("source: openai", "source: openai\n      own: own.yaml")
    )
    server.asked.clear()
    assert described("cone") == ["The cone is being stacked."]
    assert server.asked == []


def test_after_a_kill_nothing_answered_is_asked_again(server):
    released = threading.Event()

    def one_part_then_silence():
        yield said(listed(range(1, 7)))
        released.wait(60)
        yield failed(500, "too late")

    server.scripts["wheel"] = one_part_then_silence()
    stage = spawn("oraq-pipeline", "run", "descriptions", "small")
    wait_for(
        lambda: (
            len(list(Path("data/cache/openai").glob("*/*.json"))) == 4 and len(server.asked) == 5
        )
    )
    os.killpg(stage.pid, signal.SIGKILL)
    stage.wait()
    released.set()
    server.scripts["wheel"] = iter([said(listed(range(7, 11)))])
    server.asked.clear()
    assert len(described("wheel")) == 10
    assert server.asked == ["wheel"]


def test_a_missing_key_stops_the_build_before_ingest(here):
    configure("demo-active", descriptions={"source": "openai"})
    with pytest.raises(OraqError, match=r"OPENAI_API_KEY is not set.*--priors light"):
        run_stages()
    assert not Path("data/small/tables").exists()


def test_the_default_model_is_not_due_to_be_shut_down():
    known, _, deprecated = (
        Path(openai.types.shared.chat_model.__file__).read_text().partition("Deprecated values")
    )
    name = f'"{DEFAULT_LANGUAGE_MODELS["openai"]}"'
    assert name in known
    assert "shutdown" in deprecated
    assert name not in deprecated


def one_class(**descriptions):
    build = configure("demo-active", descriptions={"count": 2, **descriptions})
    run_stages("ingest")
    vocabulary = build.folder / "vocabulary.json"
    vocabulary.write_text(json.dumps({"task": "active", "objects": ["carrot"]}))
    table = run_stages("descriptions").read("descriptions")
    assert len(set(table["description"].to_pylist())) == 2
    np.testing.assert_allclose(np.linalg.norm(vectors_of(table), axis=1), 1, atol=1e-5)
    return table["description"].to_pylist()


def test_a_real_compatible_server(here):
    port, model = free_port(), DEFAULT_LANGUAGE_MODELS["local"]
    server = spawn(
        "transformers", "serve", model, "--host", "127.0.0.1", "--port", port, "--default-seed", 0
    )
    try:
        wait_for(lambda: listens(port) or server.poll() is not None)
        prompt = (
            "Give me 3 short tips for cutting a {object}."  # one that so small a model can list
        )
        one_class(
            source="openai", model=model, base_url=f"http://127.0.0.1:{port}/v1", prompt=prompt
        )
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def test_the_local_model(here):
    assert all(text.startswith("The carrot is being ") for text in one_class(source="local"))
