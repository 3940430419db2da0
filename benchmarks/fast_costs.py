"""What a photograph costs `fast`, with and without SigLIP 2, beside `paired`.

    python benchmarks/fast_prediction.py PAIRED_MODEL PHOTO...

The models take turns at each photograph, so that a busy machine slows all alike.
"""

import sys
import tempfile
import time
from pathlib import Path

from oraq.accelerate.process import tune_process


def main() -> None:
    tune_process()
    from oraq import Detector
    from oraq.engine.untrained import names_of, write_untrained

    paired, *photographs = sys.argv[1:]
    detectors = {"paired": Detector.load(paired, image_size=800)}
    for name, changes in (("fast", {}), ("fast, no language", {"student.language": None})):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.safetensors")
            write_untrained(names_of(None, None, "vcoco"), changes, path)
            print(f"{name}: {path.stat().st_size / 1e6:.0f} MB")
            detectors[name] = Detector.load(path)
    seconds = dict.fromkeys(detectors, 0.0)
    for number, photograph in enumerate([photographs[0], *photographs]):
        for name, detector in detectors.items():
            began = time.process_time()
            detector(photograph)
            if number:  # the first is to warm up
                seconds[name] += (time.process_time() - began) / len(photographs)
    for name, taken in seconds.items():
        print(f"{name}: {taken:.2f} core-seconds, {taken / seconds['paired']:.2f} times paired's")


if __name__ == "__main__":
    main()
