"""The list in a language model's answer, without the reasoning that some servers leave in it."""

import re

_ITEM = re.compile(r"^[\s*]*(?:\d+[.)]|[-•*])[\s*]+(.+)$", re.MULTILINE)
_OPENS = re.compile(r"<(?:think|thinking|reasoning)>|\[THINK\]", re.IGNORECASE)
_CLOSES = re.compile(r"</(?:think|thinking|reasoning)>|\[/THINK\]", re.IGNORECASE)
_BLOCK = re.compile(f"(?:{_OPENS.pattern}).*?(?:{_CLOSES.pattern})", re.IGNORECASE | re.DOTALL)


def shows_reasoning(text: str) -> bool:
    return bool(_OPENS.search(text) or _CLOSES.search(text))


def listed_items(text: str, cut_off: bool) -> list[str]:
    # A chat template may hold the opening tag, and the limit of tokens may take the closing one.
    answer = _CLOSES.split(_BLOCK.sub("\n", text))[-1]
    answer = _OPENS.split(answer)[0]
    if cut_off:
        answer = answer.rpartition("\n")[0]
        # With both tags lost, only the start tells a list from the thoughts about one.
        first = _ITEM.search(answer)
        opening = answer[: first.start()].strip() if first else ""
        if not shows_reasoning(text) and opening and not re.fullmatch(r"[^.\n]*:", opening):
            return []
    return [item.strip() for item in _ITEM.findall(answer)]
