"""What several test files need: small datasets, the commands, and servers on loopback."""

import contextlib
import io
import json
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import yaml
from PIL import Image

from oraq import cli
from oraq.config.recipe import load_config
from oraq_data.settings import overlay
from oraq_pipeline import cli as pipeline_cli
from oraq_pipeline.build import Build
from oraq_pipeline.params import preset

REPOSITORY = Path(__file__).parents[1]
MAIN = REPOSITORY / "train/main.py"
# Shrinks any recipe's student, and leaves its method alone.
TINY = {
    "image_size": 64,
    "student.backbone": "tiny",
    "student.weights": None,
    "student.width": 32,
    "student.heads": 2,
    "student.feedforward": 32,
    "student.encoder_layers": 1,
    "student.decoder_layers": 2,
    "student.queries": 8,
    "precision": "fp32",
    "batch_size": 4,
}
TWO_STAGE = {"student.slots": 12, "student.slot_layers": 2, "student.freeze_detector": False}


def tiny(recipe, task="hoi"):
    """TINY, with the settings that only this recipe's student has."""
    own = {"hotr": TWO_STAGE, "paired": TWO_STAGE, "dino": {"student.denoising_queries": 6}}
    return TINY | own.get(load_config(recipe, task).student.kind, {})


def settings(changes):
    return [
        word for key, value in changes.items() for word in ("--set", f"{key}={json.dumps(value)}")
    ]


def _call(app, arguments):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        app(list(map(str, arguments)), standalone_mode=False)
    return printed.getvalue()


def oraq(*arguments):
    """Run the command in this process, which spares it seconds of imports."""
    return _call(cli.app, arguments)


def oraq_pipeline(*arguments):
    return _call(pipeline_cli.app, arguments)


def run(*command, fails=False, **options):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, timeout=400, **options
    )
    output = done.stdout + done.stderr
    assert bool(done.returncode) == fails, output
    return output


def spawn(*command, **options):
    return subprocess.Popen(list(map(str, command)), start_new_session=True, **options)


def torchrun(ranks, *arguments):
    return [sys.executable, "-m", "torch.distributed.run", *ranks, MAIN, *arguments]


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Handler(BaseHTTPRequestHandler):
    def answer(self, status, content, **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def write_json(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))
    return path


def write_picture(path, size=(64, 48), colour="teal"):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size, colour).save(path)


def log_of(out, key="loss"):
    path = out / "log.jsonl"
    lines = path.read_text().split("\n")[:-1] if path.exists() else []
    return [entry for entry in map(json.loads, lines) if key in entry]


def configure(card="demo", root="download", **changes):
    """Write this folder's params.yaml, with one dataset, `small`, that has no priors."""
    drawn = {"drawn": {"train": 12, "test": 4}} if card.startswith("demo") else {}
    dataset = {"ingest": {"root": str(root), "card": card, "set": drawn}, **preset("none")}
    params = {"cluster": {"workers": 0}, "datasets": {"small": overlay(dataset, changes)}}
    Path("params.yaml").write_text(yaml.safe_dump(params))
    return Build.open("small")


def run_stages(*names):
    """Those stages, or all, of the dataset `small`, in this process."""
    build = Build.open("small")
    for name in ("survey", *(names or list(build.stages)[1:])):
        build.stages[name].run(build)
    return build
