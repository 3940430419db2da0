"""A URL from params.yaml, with its secrets apart, since servers and libraries may repeat them."""

import base64
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from oraq_data.secrets import redact

LONG = 8  # characters: a shorter secret also turns up by chance, inside ordinary words


@dataclass(frozen=True)
class Url:
    bare: str  # scheme, host, port and path
    user: str = field(repr=False)
    password: str = field(repr=False)
    query: str = field(repr=False)

    @classmethod
    def parse(cls, text: str) -> Self:
        scheme, _, rest = text.strip().partition("://")
        authority = re.split("[/?#]", rest, maxsplit=1)[0]
        if "@" in authority or re.fullmatch(r"([^:]*|\[.*\])(:\d+)?", authority):
            login = authority.rpartition("@")[0]
        else:
            login = rest.rpartition("@")[0]  # what seemed a port starts a password with a slash
        user, _, password = login.partition(":")
        address, _, query = rest[len(login) :].removeprefix("@").partition("#")[0].partition("?")
        return cls(f"{scheme}://{address}", unquote(user), unquote(password), query)

    @property
    def host(self) -> str:
        """With its port."""
        return urlsplit(self.bare).netloc

    @property
    def has_login(self) -> bool:
        return bool(self.user or self.password)

    @property
    def with_login(self) -> str:
        login = f"{quote(self.user, safe='')}:{quote(self.password, safe='')}@"
        return self.bare.replace("://", f"://{login}", 1) if self.has_login else self.bare

    @property
    def secrets(self) -> list[str]:
        found = [self.user, self.password, self.query]
        found += [value for _, value in parse_qsl(self.query)]
        found += [pair.partition("=")[2] for pair in self.query.split("&")]
        if self.has_login:
            found.append(base64.b64encode(f"{self.user}:{self.password}".encode()).decode())
        return [secret for secret in found if secret]


def hide(text: str, secrets: Iterable[str]) -> str:
    """`text` without the secrets, however it spells them."""
    spellings = {
        spelling
        for secret in secrets
        for spelling in (secret, repr(secret)[1:-1], json.dumps(secret)[1:-1], quote(secret, ""))
    }
    text = redact(text)
    for secret in sorted(spellings, key=len, reverse=True):
        pattern = re.escape(secret) if len(secret) >= LONG else rf"(?<!\w){re.escape(secret)}(?!\w)"
        text = re.sub(pattern, "[hidden]", text)
    return text
