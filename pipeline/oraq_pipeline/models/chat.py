"""Descriptions from OpenAI, or from any server that speaks its Chat Completions."""

import os
import re
import time
from typing import Any
from urllib.parse import parse_qsl

from oraq_data.errors import OraqError
from oraq_pipeline.build import Build
from oraq_pipeline.models.answers import listed_items, shows_reasoning
from oraq_pipeline.models.urls import LONG, Url, hide

KEY = "OPENAI_API_KEY"
PATIENCE = (0.5, 1, 2, 4, 8, 16, 32, 64)  # seconds before each retry, unless the server says
TOKENS_AN_ITEM, TOKENS_FOR_REASONING = 40, 4000
_NO_CREDIT = re.compile("insufficient_quota|credit_balance|spend_limit")
_FILTERED = re.compile(
    "content_filter|content_policy|invalid_prompt|ResponsibleAIPolicy|content management policy"
)


def base_url(build: Build) -> Url | None:
    text = build.settings["descriptions"].base_url or os.environ.get("OPENAI_BASE_URL")
    if not text:
        return None
    if not text.strip().lower().startswith(("http://", "https://")):
        raise OraqError(
            f"{build.setting('descriptions.base_url')}, or OPENAI_BASE_URL, does not start with "
            "http or https. Give the server's whole URL."
        )
    return Url.parse(text)


def read_key() -> str:
    key = os.environ.get(KEY, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise OraqError(
            f"{KEY} holds a line break or another character that no key has. Set it again."
        )
    return key


def check_key(build: Build) -> None:
    if not (read_key() or base_url(build)):
        raise OraqError(
            f"The descriptions come from OpenAI, but {KEY} is not set. Set it, give a compatible "
            f"server as {build.setting('descriptions.base_url')}, or use a small local model: "
            f"`oraq-pipeline add {build.name} ROOT --priors light`."
        )


class Chat:
    def __init__(self, build: Build) -> None:
        import openai

        check_key(build)
        key, url = read_key(), base_url(build)
        self.build, self.settings, self.url = build, build.settings["descriptions"], url
        self.secrets = [secret for secret in (key, *(url.secrets if url else ())) if secret]
        list_tokens = TOKENS_AN_ITEM * self.settings.count
        self.most_tokens = list_tokens + TOKENS_FOR_REASONING
        # Other servers' models may have little context, and refuse to be offered more.
        self.tokens = list_tokens if url else self.most_tokens
        self.client = openai.OpenAI(
            api_key=key or "unused",
            base_url=url.with_login if url else None,
            # Left in the URL, a query would get each request's path appended to it.
            default_query=dict(parse_qsl(url.query, keep_blank_values=True)) if url else None,
            # The client's own retries would also repeat a request that failed for lack of credit.
            max_retries=0,
        )

    def ask(self, prompt: str, opening: str, attempt: int) -> list[str]:
        """The finished items of one answer. A refusal has none."""
        choice = self._request(prompt)
        if choice is None:
            return []
        text = choice.message.content or ""
        cut_off = choice.finish_reason in ("length", "content_filter")
        if cut_off:
            more = self.most_tokens if shows_reasoning(text) else 2 * self.tokens
            self.tokens = min(more, self.most_tokens)
        # Some servers echo the request's headers.
        secrets = [secret for secret in self.secrets if len(secret) >= LONG]
        return [item for item in listed_items(text, cut_off) if hide(item, secrets) == item]

    def _request(self, prompt: str) -> Any:
        """The answer's first choice, or None if a content filter has stopped the prompt."""
        import openai

        for pause in (*PATIENCE, None):
            try:
                answer = self.client.chat.completions.create(
                    model=self.settings.model_name,
                    messages=[{"role": "user", "content": prompt}],
                    max_completion_tokens=self.tokens,
                )
            except openai.APIStatusError as error:
                status = error.status_code
                if status == 400 and _FILTERED.search(f"{error} {error.body}"):
                    return None
                if _NO_CREDIT.search(f"{error.code} {error.type}"):
                    raise self._failure(str(error), "Add credit") from None
                if pause is None or not (status in (408, 409, 429) or status >= 500):
                    raise self._failure(str(error), self._next_step(status)) from None
                told = error.response.headers.get("retry-after", "")
                time.sleep(min(int(told), 120) if told.isdigit() else pause)
            except openai.APIError as error:
                if pause is None:
                    reason = f"{error} {error.__cause__ or ''}"
                    raise self._failure(reason, self._next_step(None)) from None
                time.sleep(pause)
            else:
                break
        if not getattr(answer, "choices", None):
            raise self._failure("its answer is not a chat completion", self._next_step(None))
        return answer.choices[0]

    def _next_step(self, status: int | None) -> str:
        setting = self.build.setting
        if status in (401, 403):
            in_url = self.url and self.url.has_login  # which then takes the key's place
            return (
                f"Check the login in {setting('descriptions.base_url')}"
                if in_url
                else f"Check {KEY}"
            )
        if status is None:
            return f"Check the connection and {setting('descriptions.base_url')}"
        if status in (408, 409, 429) or status >= 500:
            return "Wait until the server has recovered"
        return f"Check the model, server and prompt under {setting('descriptions')}"

    def _failure(self, reason: str, step: str) -> OraqError:
        return OraqError(
            f"{self.client.base_url.host} gave no descriptions: {hide(reason, self.secrets)}\n"
            f"{step}, then run `dvc repro` again. The answers so far are kept."
        )
