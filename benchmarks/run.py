"""Oraq's timings on this machine's CPU: run.py [--hico ROOT] [ROW...]"""

import argparse
import os
import tempfile
from pathlib import Path

import busy
import data_rows
import kad
import model_rows
import prediction
import report
import tricks
import video
from oraq.accelerate.process import tune_process
from stand_in import invent_hico

MODULES = model_rows, tricks, kad, busy, prediction, data_rows, report, video
ROWS = {row.__name__: row for module in MODULES for row in module.ROWS}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"of {', '.join(ROWS)}; the default is all")
    parser.add_argument("--hico", type=Path, help="a HICO-DET folder, in place of invented images")
    parser.add_argument("--scratch", type=Path, help="a folder that keeps the build between calls")
    given = parser.parse_args()
    tune_process()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = (given.scratch or Path(temporary)).absolute()
        hico = given.hico.absolute() if given.hico else scratch / "invented"
        if not (given.hico or hico.exists()):
            invent_hico(hico, 2048, 512)
        scratch.mkdir(parents=True, exist_ok=True)
        os.chdir(scratch)
        for name in given.rows or ROWS:
            for line in ROWS[name](hico):
                print(f"{name}: {line}", flush=True)
