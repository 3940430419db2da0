"""The sentences by which the `fast` student knows its classes before it has seen a label."""

import re

from oraq_data.vocabulary import phrase

PERSON = "a photo of a person"


def gerund(word: str) -> str:
    """By English spelling's regular rules. A text encoder forgives their few mistakes."""
    if re.search("[aeiouy].*ing$", word):
        return word
    if word.endswith("ie"):
        return f"{word[:-2]}ying"
    if re.search("[aeiouy].*[^eoy]e$", word):
        return f"{word[:-1]}ing"
    if re.fullmatch("[^aeiou]*[aeiou][^aeiouwxy]", word):
        return f"{word}{word[-1]}ing"
    return f"{word}ing"


def doing(verb: str) -> str:
    """`sit_on` is "sitting on". A role's suffix, as in `hit_instr`, is no part of the verb."""
    first, *rest = phrase(re.sub("_(obj|instr)$", "", verb)).split() or [verb]
    if first in ("no", "not"):
        return "and"
    return " ".join([gerund(first), *rest])


def a(noun: str) -> str:
    words = phrase(noun)
    return f"an {words}" if words.startswith(tuple("aeiou")) else f"a {words}"


def object_prompt(noun: str) -> str:
    return f"a photo of {a(noun)}"


def verb_prompt(verb: str) -> str:
    return f"{PERSON} {doing(verb)}"


def pair_prompt(verb: str, noun: str) -> str:
    return f"{verb_prompt(verb)} {a(noun)}"
