"""A word vector for each object class: CLIP's, or the user's own."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from oraq_data.errors import OraqError
from oraq_data.files import read_text
from oraq_data.vocabulary import phrase
from oraq_pipeline.build import VECTOR, Build, Vectors, vector_column
from oraq_pipeline.cache import sha256

VERSION = 1
NO_OBJECT = "nothing"
WORDS = pa.schema(
    {"object_id": pa.int32(), "object": pa.string(), "text": pa.string(), "vector": VECTOR}
)


def _file(build: Build) -> Path:
    path = Path(build.settings.words.file or "")
    if not path.is_file():
        raise OraqError(f"{build.setting('words.file')} does not name a file of word vectors.")
    return path


def inputs(build: Build) -> str | None:
    source = build.settings.words.source
    if source == "file":
        return sha256(_file(build))
    return str(build.params.clip) if source == "clip" else None


def run(build: Build) -> None:
    settings, vocabulary = build.settings.words, build.vocabulary
    names = vocabulary.objects + [NO_OBJECT] * vocabulary.optional_object
    if settings.source == "none" or not names:
        return build.write("words", WORDS.empty_table())
    texts = [phrase(name) for name in names]
    if settings.source == "file":
        model, vectors = f"the vectors in {_file(build).name}", _look_up(_file(build), texts)
    else:
        from oraq_pipeline.models.clip import embed_texts

        texts = [settings.prompt.replace("{object}", text) for text in texts]
        model, vectors = str(build.params.clip), embed_texts(build.params.clip, texts)
    columns = [list(range(len(names))), names, texts, vector_column(vectors)]
    return build.write("words", pa.table(columns, schema=WORDS), model=model)


def _look_up(path: Path, texts: list[str]) -> Vectors:
    """From word2vec's or GloVe's text format. A name of several words may be their mean."""
    wanted, known = {*texts, *(word for text in texts for word in text.split())}, {}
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
