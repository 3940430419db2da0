"""What a language model says can happen to each object, with CLIP vectors."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal, Protocol, Self

import pyarrow as pa
from pydantic import PositiveInt, model_validator

from oraq_data.errors import OraqError
from oraq_data.files import read_json, write_file
from oraq_data.progress import console, progress
from oraq_data.settings import Settings, read_yaml
from oraq_data.vocabulary import phrase
from oraq_pipeline.build import VECTOR, Build, Vectors, ranked_vectors, vector_column
from oraq_pipeline.models import chat
from oraq_pipeline.models.prompts import check_prompt
from oraq_pipeline.stages.base import Prior

DEFAULT_MODELS = {"openai": "gpt-5.4-mini", "local": "HuggingFaceTB/SmolLM2-135M-Instruct"}
ATTEMPTS = 6  # requests a class, in one run
PARALLEL_REQUESTS = 4
MAX_WORDS = 50  # CLIP reads 77 tokens, and drops the rest unseen

_FORM = " Answer with a numbered list, one short sentence a line."
PROMPTS = {
    # The first is KAD's own.
    "active": "describe {count} interaction descriptions of {object} undergoing state change "
    f"(including tools).{_FORM}",
    "hoi": "describe {count} different things that a person does with a {object}." + _FORM,
}
OPENINGS = {"active": "The {object} is being", "hoi": "A person with a {object} is"}
SCHEMA = pa.schema(
    {
        "object_id": pa.int32(),
        "object": pa.string(),
        "rank": pa.int32(),
        "description": pa.string(),
        "source": pa.string(),
        "vector": VECTOR,
    }
)


class Writer(Protocol):
    def ask(self, prompt: str, opening: str, attempt: int) -> list[str]: ...


class Descriptions(Prior):
    class Config(Settings):
        source: Literal["openai", "local", "none"]
        model: str | None = None
        base_url: str | None = None
        count: PositiveInt = 10
        prompt: str | None = None  # the default depends on the task
        own: str | None = None  # a YAML file of descriptions that replace the model's

        @model_validator(mode="after")
        def _obeys_each_line(self) -> Self:
            if self.own and self.source == "none":
                raise ValueError(
                    "source `none` does not read `own`. Set source to `local` or `openai`, which "
                    "are asked only about the classes that the file lacks, or remove that line"
                )
            if self.base_url and self.source == "local":
                raise ValueError(
                    "source `local` asks no server. Set source to `openai`, or remove `base_url`"
                )
            if self.prompt and self.source != "none":
                check_prompt(self.prompt)
            return self

        @property
        def model_name(self) -> str:
            return self.model or DEFAULT_MODELS[self.source]

    config: Config
    reads_files = ("vocabulary.json",)
    presets = {
        "full": {
            "source": "openai",
            "model": DEFAULT_MODELS["openai"],
            "base_url": None,
            "count": 10,
        },
        "doq": {"source": "none"},
        "light": {"source": "local", "model": DEFAULT_MODELS["local"], "count": 10},
        "none": {"source": "none"},
    }

    def inputs(self, build: Build) -> object:
        if self.config.source == "none":
            return None
        return [str(build.params.clip), _writer_name(build), _own(build)]

    def check(self, build: Build) -> None:
        if self.config.source == "openai":
            chat.read_key()
            # With answers in the cache, only the stage can tell whether it needs any more.
            if not (build.cache.folder / "openai").exists():
                chat.check_key(build)

    def requirements(self, build: Build) -> list[str]:
        if self.config.source == "openai" and not self.config.base_url:
            return ["OPENAI_API_KEY, or a compatible server as descriptions.base_url"]
        return []

    def workload(self, build: Build) -> list[str]:
        if self.config.source == "none":
            return []
        return [
            f"{build.class_count:,} requests to {self.config.model_name}, "
            f"for {self.config.count} descriptions a class"
        ]

    def run(self, build: Build) -> None:
        objects = build.vocabulary.objects
        if self.config.source == "none" or not objects:
            build.write(self.name, SCHEMA.empty_table())
            return
        own = _own(build)
        if unknown := own.keys() - set(map(phrase, objects)):
            raise OraqError(
                f"{self.config.own} describes {min(unknown)!r}, which is no class here."
            )
        _ask_for_missing(build, [name for name in objects if phrase(name) not in own])

        from oraq_pipeline.models.clip import embed_texts

        rows = []
        for object_id, name in enumerate(objects):
            if phrase(name) in own:
                source, texts = "own", own[phrase(name)]
            else:
                source, texts = self.config.model_name, _kept(build, name)
            for rank, text in enumerate(texts, start=1):
                rows.append((object_id, name, rank, text, source))
        object_ids, names, ranks, descriptions, sources = zip(*rows, strict=True)
        vectors = vector_column(embed_texts(build.params.clip, list(descriptions)))
        table = pa.table([object_ids, names, ranks, descriptions, sources, vectors], schema=SCHEMA)
        model = _writer_name(build)
        if own:
            model += f", and the user's own for {len(own)} of the classes"
        build.write(self.name, table, model=model)

    def array(self, build: Build) -> Vectors | None:
        """[objects, descriptions, D]"""
        return ranked_vectors(build, self.name)


def _writer_name(build: Build) -> str:
    """With its server, since some answer to any model's name."""
    settings: Descriptions.Config = build.settings["descriptions"]
    if settings.source == "openai" and (url := chat.base_url(build)):
        return f"{settings.model_name} at {url.host}"
    return settings.model_name


def _own(build: Build) -> dict[str, list[str]]:
    file = build.settings["descriptions"].own
    if not file:
        return {}
    if not Path(file).is_file():
        raise OraqError(f"{build.setting('descriptions.own')} names {file}, which is missing.")
    own = read_yaml(Path(file))
    for name, texts in own.items():
        if not (isinstance(texts, list) and texts and all(isinstance(t, str) for t in texts)):
            raise OraqError(f"{file}: {name} should have a list of sentences.")
        if any(len(text.split()) > MAX_WORDS for text in texts):
            raise OraqError(f"{file}: a description of {name} has more than {MAX_WORDS} words.")
    return {phrase(str(name)): list(dict.fromkeys(texts)) for name, texts in own.items()}


def _prompt(build: Build, name: str) -> str:
    settings: Descriptions.Config = build.settings["descriptions"]
    template = settings.prompt or PROMPTS[build.card.task]
    return template.replace("{count}", str(settings.count)).replace("{object}", phrase(name))


def _cached(build: Build, name: str) -> Path:
    settings: Descriptions.Config = build.settings["descriptions"]
    return build.cache.path(
        settings.source, _writer_name(build), _prompt(build, name), suffix=".json"
    )


def _kept(build: Build, name: str) -> list[str]:
    path, count = _cached(build, name), build.settings["descriptions"].count
    return read_json(path)["descriptions"][:count] if path.exists() else []


def _ask_for_missing(build: Build, names: list[str]) -> None:
    settings: Descriptions.Config = build.settings["descriptions"]
    missing = [name for name in names if len(_kept(build, name)) < settings.count]
    console.print(
        f"Asking {settings.model_name} about {len(missing):,} classes; "
        f"the cache has the other {len(names) - len(missing):,}."
    )
    if not missing:
        return
    writer: Writer
    if settings.source == "openai":
        writer, threads = chat.Chat(build), PARALLEL_REQUESTS
    else:
        from oraq_pipeline.models.local_writer import LocalWriter

        writer, threads = LocalWriter(build), 1
    with ThreadPoolExecutor(threads) as pool, progress("Descriptions", len(missing)) as advance:
        for _ in pool.map(lambda name: _describe(build, writer, name), missing):
            advance()
    if short := [name for name in missing if len(_kept(build, name)) < settings.count]:
        raise OraqError(
            f"In {ATTEMPTS} answers, {settings.model_name} refused or gave fewer than "
            f"{settings.count} usable descriptions of: {', '.join(short)}. Run `dvc repro` to ask "
            f"again, or write your own and name the file as {build.setting('descriptions.own')}."
        )


def _describe(build: Build, writer: Writer, name: str) -> None:
    """Ask until the class has enough. Each answer is on disk before the next is asked for."""
    prompt, texts = _prompt(build, name), _kept(build, name)
    opening = OPENINGS[build.card.task].replace("{object}", phrase(name).partition(" (")[0])
    for attempt in range(ATTEMPTS):
        for item in writer.ask(prompt, opening, attempt):
            text = " ".join(item.replace("*", "").split()).strip('"')
            is_new = text.lower() not in map(str.lower, texts)
            if is_new and 3 <= len(text.split()) <= MAX_WORDS and not text.endswith(":"):
                texts.append(text)
        write_file(_cached(build, name), json.dumps({"prompt": prompt, "descriptions": texts}))
        if len(texts) >= build.settings["descriptions"].count:
            return
