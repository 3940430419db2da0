"""A word vector for each object class: CLIP's, or the user's own."""

from pathlib import Path
from typing import Literal, Self

import numpy as np
import pyarrow as pa
from pydantic import model_validator

from oraq_data.errors import OraqError
from oraq_data.files import read_text, sha256
from oraq_data.settings import Settings
from oraq_data.vocabulary import phrase
from oraq_pipeline.build import VECTOR, Build, Vectors, vector_column, vectors_of
from oraq_pipeline.models.prompts import check_prompt
from oraq_pipeline.stages.base import Prior

NO_OBJECT = "nothing"
SCHEMA = pa.schema(
    {"object_id": pa.int32(), "object": pa.string(), "text": pa.string(), "vector": VECTOR}
)


class Words(Prior):
    class Config(Settings):
        source: Literal["clip", "file", "none"]
        prompt: str = "a photo of a {object}"
        file: str | None = None

        @model_validator(mode="after")
        def _obeys_each_line(self) -> Self:
            if self.file and self.source != "file":
                raise ValueError(
                    f"source `{self.source}` does not read `file`. Set source to `file`, or remove "
                    "that line"
                )
            if self.source == "clip":
                check_prompt(self.prompt)
            return self

    config: Config
    reads_files = ("vocabulary.json",)
    presets = {
        "full": {"source": "clip"},
        "doq": {"source": "clip"},
        "light": {"source": "clip"},
        "none": {"source": "none"},
    }

    def inputs(self, build: Build) -> str | None:
        if self.config.source == "file":
            return sha256(self._file(build))
        return str(build.params.clip) if self.config.source == "clip" else None

    def requirements(self, build: Build) -> list[str]:
        if self.config.source == "clip":
            return [f"{build.params.clip}, from huggingface.co"]
        return []

    def run(self, build: Build) -> None:
        names = list(build.vocabulary.objects)
        if build.vocabulary.optional_object:
            names.append(NO_OBJECT)
        if self.config.source == "none" or not names:
            build.write(self.name, SCHEMA.empty_table())
            return
        texts = [phrase(name) for name in names]
        if self.config.source == "file":
            model = f"the vectors in {self._file(build).name}"
            vectors = _look_up(self._file(build), texts)
        else:
            from oraq_pipeline.models.clip import embed_texts

            model = str(build.params.clip)
            texts = [self.config.prompt.replace("{object}", text) for text in texts]
            vectors = embed_texts(build.params.clip, texts)
        columns = [list(range(len(names))), names, texts, vector_column(vectors)]
        build.write(self.name, pa.table(columns, schema=SCHEMA), model=model)

    def array(self, build: Build) -> Vectors | None:
        """[object classes, D], "no object" included."""
        table = build.read(self.name)
        return vectors_of(table) if len(table) else None

    def _file(self, build: Build) -> Path:
        path = Path(self.config.file or "")
        if not path.is_file():
            raise OraqError(f"{build.setting('words.file')} does not name a file of word vectors.")
        return path


def _look_up(path: Path, texts: list[str]) -> Vectors:
    """From word2vec's or GloVe's text format. A name of several words may be their mean."""
    wanted = set(texts) | {word for text in texts for word in text.split()}
    known = {}
    try:
        for line in read_text(path).splitlines():
            word, _, numbers = line.replace("\t", " ").partition(" ")
            if (key := phrase(word)) in wanted and (key not in known or word.islower()):
                known[key] = np.array(numbers.split(), dtype=np.float32)
        vectors = [
            known[text] if text in known else np.mean([known[w] for w in text.split()], axis=0)
            for text in texts
        ]
        return np.stack(vectors)
    except KeyError as error:
        raise OraqError(f"{path} has no vector for {error}. Add a line for it.") from None
    except ValueError as error:
        raise OraqError(f"{path} should hold a word and its numbers a line: {error}") from None
