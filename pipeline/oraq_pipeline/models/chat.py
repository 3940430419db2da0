"""Descriptions from OpenAI, or from any server that speaks its Chat Completions."""

import os
import re
import time

from oraq_data.errors import OraqError
from oraq_pipeline.build import Build

KEY = "OPENAI_API_KEY"
PATIENCE = (0.5, 1, 2, 4, 8, 16, 32, 64)  # seconds before each retry, unless the server says
TOKENS_AN_ITEM, TOKENS_FOR_REASONING = 40, 4000
_ITEM = re.compile(r"^[\s*]*(?:\d+[.)]|[-•*])[\s*]+(.+)$", re.MULTILINE)


def base_url(build: Build) -> str | None:
    return build.settings.descriptions.base_url or os.environ.get("OPENAI_BASE_URL")


def check_key(build: Build) -> None:
    if not (os.environ.get(KEY) or base_url(build)):
        raise OraqError(
            f"The descriptions come from OpenAI, but {KEY} is not set. Set it, give a compatible "
            f"server as {build.setting('descriptions.base_url')}, or use a small local model: "
            f"`oraq-pipeline add {build.name} ROOT --priors light`."
        )


class Chat:
    def __init__(self, build: Build) -> None:
        import openai

        check_key(build)
        self.build, self.settings = build, build.settings.descriptions
        # Other servers' models may have little context, and refuse to be offered more.
        self.tokens = TOKENS_AN_ITEM * self.settings.count + (
            0 if base_url(build) else TOKENS_FOR_REASONING
        )
        # The client's own retries would also repeat a request that failed for lack of credit.
        self.client = openai.OpenAI(
            api_key=os.environ.get(KEY) or "unused", base_url=base_url(build), max_retries=0
        )

    def ask(self, prompt: str, opening: str, attempt: int) -> list[str]:
        """The finished items of one answer. A refusal has none."""
        import openai

        for pause in (*PATIENCE, None):
            try:
                answer = self.client.chat.completions.create(
                    model=self.settings.model_name,
                    messages=[{"role": "user", "content": prompt}],
                    max_completion_tokens=self.tokens,
                )
            except openai.APIError as error:
                code = f"{error.code} {error.type}"
                broke = re.search("insufficient_quota|credit_balance|spend_limit", code)
                status = error.status_code if isinstance(error, openai.APIStatusError) else 503
                if pause is None or broke or not (status in (408, 409, 429) or status >= 500):
                    raise self._failure(str(error), bool(broke)) from None
                headers = error.response.headers if isinstance(error, openai.APIStatusError) else {}
                told = headers.get("retry-after", "")
                time.sleep(min(int(told), 120) if told.isdigit() else pause)
            else:
                break
        if not getattr(answer, "choices", None):
            raise self._failure("its answer is not a chat completion", broke=False)
        choice = answer.choices[0]
        text = choice.message.content or ""
        if choice.finish_reason in ("length", "content_filter"):
            text = text.rpartition("\n")[0]  # its last line is cut off
            self.tokens = max(self.tokens, min(2 * self.tokens, TOKENS_FOR_REASONING))
        return _ITEM.findall(text)

    def _failure(self, reason: str, broke: bool) -> OraqError:
        if key := os.environ.get(KEY):
            reason = reason.replace(key, "[the key]")  # some servers echo it
        step = "Add credit" if broke else f"Check {KEY} and {self.build.setting('descriptions')}"
        return OraqError(
            f"{self.client.base_url.host} gave no descriptions: {reason}\n"
            f"{step}, then run `dvc repro` again. The answers so far are kept."
        )
