"""Slow and paid answers, kept by the content of the question and outside DVC's outputs."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path


def fingerprint(*question: object) -> str:
    return hashlib.sha256(json.dumps(question, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Cache:
    folder: Path

    def path(self, kind: str, *question: object, suffix: str = "") -> Path:
        key = fingerprint(*question)
        return self.folder / kind / key[:2] / f"{key[2:32]}{suffix}"
