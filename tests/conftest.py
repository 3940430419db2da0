import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

# DVC finds oraq-pipeline on the PATH. Tests compare bits, which only the CPU promises.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
os.environ.update(CUDA_VISIBLE_DEVICES="", OMP_NUM_THREADS="1", DVC_NO_ANALYTICS="1")
os.environ.update(MLFLOW_DISABLE_TELEMETRY="true", WANDB_ERROR_REPORTING="false")
os.environ.update(ORT_DISABLE_TELEMETRY="1")
for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "DASK_SCHEDULER_ADDRESS"):
    os.environ.pop(name, None)
TEST_DATA = os.environ.get("ORAQ_TEST_DATA") and Path(os.environ["ORAQ_TEST_DATA"]).resolve()


@pytest.fixture(scope="session")
def test_data():
    """The folder of real photographs, labels and reference figures, which cannot be shipped."""
    if not TEST_DATA:
        pytest.skip("needs the real photographs and reference figures: set ORAQ_TEST_DATA")
    return TEST_DATA


@pytest.fixture(autouse=True)
def without_curves(request, monkeypatch):
    """They take longer than most runs here. A test that asks for `curves` gets them."""
    trains = request.path.parent.name not in ("data", "pipeline")
    if trains and "curves" not in request.fixturenames:
        monkeypatch.setattr("oraq.engine.ending.draw_curves", lambda *_: None)


@pytest.fixture
def curves():
    """Runs in this process draw curves.png."""


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def manifests(tmp_path_factory):
    """Both drawn datasets, small and with random priors, by task. HOI has unequal shards."""
    from oraq_pipeline.stages import shards
    from stand_in import build_stand_in

    folder, drawn = tmp_path_factory.mktemp("built"), {"train": 24, "test": 7}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shards, "SHARD_BYTES", 100_000)
        hoi = build_stand_in(folder, "demo", folder / "hoi", drawn=drawn)
    return {
        "hoi": hoi,
        "active": build_stand_in(folder, "demo-active", folder / "active", drawn=drawn),
    }
