import base64
import itertools
import json
import os
import re
import signal
import threading
from pathlib import Path

import numpy as np
import pytest

from oraq_data.errors import OraqError
from oraq_pipeline.build import vectors_of
from oraq_pipeline.models import chat
from oraq_pipeline.stages.descriptions import DEFAULT_MODELS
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
        scripts, asked, requests = {}, [], []

        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            noun = re.search(
                r"descriptions of (\w+) undergoing", request["messages"][0]["content"]
            )[1]
            self.asked.append(noun)
            self.requests.append((self.path, self.headers["Authorization"]))
            status, body = next(self.scripts.get(noun, iter(())), said(listed(range(1, 11))))
            self.answer(status, json.dumps(body).encode(), Content_Type="application/json")

    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setattr(chat, "PATIENCE", (0, 0, 0))
    with serving(Scripted) as url:
        Scripted.url = url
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


THOUGHTS = "Okay, the user wants a list. Ideas:\n" + "- Maybe think about cutting it\n" * 3


@pytest.mark.parametrize(
    "answer",
    [
        said(f"<think>{THOUGHTS}</think>{listed(range(1, 11))}"),
        said(f"{THOUGHTS}</think>\n\n{listed(range(1, 11))}"),
        said(f"<think>\n{THOUGHTS}", finish="length"),
        said(THOUGHTS, finish="length"),
    ],
    ids=["both tags", "closing tag", "opening tag", "no tag"],
)
def test_reasoning_is_not_taken_for_the_answer(server, answer):
    server.scripts["box"] = iter([answer])
    assert described("box") == [f"It is being changed in way {n}." for n in range(1, 11)]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (failed(400, "content_filter"), r"refused .* descriptions of: box\."),
        (failed(404, "model_not_found"), "Check the model"),
        (failed(503, "overloaded"), "has recovered"),
        (failed(401, "invalid_api_key"), "Check OPENAI_API_KEY"),
    ],
)
def test_an_error_names_what_is_at_fault(server, answer, message):
    server.scripts["box"] = itertools.repeat(answer)
    with pytest.raises(OraqError, match=message) as stopped:
        described("box")
    assert ("OPENAI_API_KEY" in str(stopped.value)) == (answer[0] == 401)


def test_a_key_is_stripped_and_an_impossible_one_is_named(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f" {KEY}\r\n")
    described("box")
    assert server.requests[0][1] == f"Bearer {KEY}"
    for key in ("sk-a\nb", "sk-…"):
        monkeypatch.setenv("OPENAI_API_KEY", key)
        Path("data/small/survey/descriptions.json").unlink(missing_ok=True)
        with pytest.raises(OraqError, match="character that no key has"):
            run_stages("words")


@pytest.mark.parametrize("login", ["alice:hunter2", "alice:hun/ter2", "tok3n-as-user"])
def test_a_urls_secrets_reach_the_server_and_nothing_else(server, here, capfd, login):
    url = server.url.replace("//", f"//{login}@") + "/v1?key=sesame-seed"
    configure("demo-active", descriptions={"source": "openai", "base_url": url})
    basic = base64.b64encode((login if ":" in login else f"{login}:").encode()).decode()
    echo = f"You sent Basic {basic}, which is {login}, to /v1?key=sesame-seed"
    server.scripts["box"] = iter([said(f"1. You sent Basic {basic}"), failed(401, "no", echo)])
    with pytest.raises(OraqError, match="Check the login") as stopped:
        described("box")
    described("box")
    assert set(server.requests) == {("/v1/chat/completions?key=sesame-seed", f"Basic {basic}")}
    Path("params.yaml").unlink()
    written = b"".join(path.read_bytes() for path in here.rglob("*") if path.is_file())
    written += (str(stopped.value) + "".join(capfd.readouterr())).encode()
    assert not [s for s in (basic, "sesame", *login.split(":")) if s.encode() in written]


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


def one_class(**descriptions):
    build = configure("demo-active", descriptions={"count": 2, **descriptions})
    run_stages("ingest")
    vocabulary = build.folder / "vocabulary.json"
    vocabulary.write_text(json.dumps(json.loads(vocabulary.read_text()) | {"objects": ["carrot"]}))
    table = run_stages("descriptions").read("descriptions")
    assert len(set(table["description"].to_pylist())) == 2
    np.testing.assert_allclose(np.linalg.norm(vectors_of(table), axis=1), 1, atol=1e-5)
    return table["description"].to_pylist()


def test_a_real_compatible_server(here):
    port, model = free_port(), DEFAULT_MODELS["local"]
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
