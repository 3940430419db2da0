"""Changing values in a user's YAML file, and keeping its other values and its comments."""

import copy
import io
from collections.abc import Iterator
from typing import Any

import yaml
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.scalarstring import SingleQuotedScalarString
from ruamel.yaml.tokens import CommentToken

from oraq_data.settings import MAX_DEPTH


def values_of(text: str) -> Any:
    """As DVC reads them, with a copy of its own for each alias."""
    return _plain(YAML(typ="safe").load(text))


def edited(text: str, wanted: dict[str, Any]) -> str:
    """`text`, changed as little as possible so that it holds the values `wanted`."""
    if values_of(text) == wanted:
        return text
    # An edit in place also reaches the aliases of its node. So write ever larger parts out in
    # full, until nothing else changes. At depth 0, no alias is left.
    for depth in (MAX_DEPTH, 4, 3, 2, 1, 0):
        editor = YAML()
        editor.preserve_quotes, editor.width = True, 4096
        editor.indent(mapping=2, sequence=4, offset=2)
        result = io.StringIO()
        editor.dump(_changed(editor.load(text), wanted, depth), result)
        if values_of(result.getvalue()) == wanted:
            break
    return result.getvalue()


def _plain(node: Any) -> Any:
    if isinstance(node, dict):
        return {key: _plain(value) for key, value in node.items()}
    return [_plain(value) for value in node] if isinstance(node, list) else node


def _changed(node: Any, wanted: Any, depth: int) -> Any:
    if depth == 0:
        node = _without_aliases(node)
    if node == wanted:
        return node
    if isinstance(node, CommentedMap) and isinstance(wanted, dict) and node:
        for key, value in wanted.items():
            if key not in node:
                node[_new(key)] = _new(value)
            elif node[key] != value:
                node[key] = _changed(node[key], value, depth - 1)
        for key, _ in list(node.non_merged_items()):
            if key not in wanted:
                _remove(node, key)
        return node
    if isinstance(node, CommentedSeq) and isinstance(wanted, list):
        for position in reversed(range(len(node))):
            if len(node) > len(wanted) and node[position] not in wanted:
                del node[position]
        del node[len(wanted) :]
        for position, value in enumerate(wanted):
            if position == len(node):
                node.append(_new(value))
            elif isinstance(node[position], str) and isinstance(value, dict) and value:
                node[position] = _one_line_item(value, node.ca.items.pop(position, [None])[0])
            else:
                node[position] = _changed(node[position], value, depth - 1)
        return node
    return _new(wanted)


def _new(value: Any) -> Any:
    if isinstance(value, dict):
        return {_new(key): _new(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return [_new(entry) for entry in value]
    # ruamel quotes what YAML 1.2 would misread. PyYAML reads 1.1, where `no` or `1:30` is no text.
    if isinstance(value, str) and yaml.safe_dump(value).startswith("'"):
        return SingleQuotedScalarString(value)
    return value


def _one_line_item(value: dict[str, Any], comment: CommentToken | None) -> CommentedMap:
    """Such as `- path: {flag: true}`, followed by the comment of the item that it replaces."""
    item = CommentedMap(_new(value))
    for key, entry in item.items():
        if isinstance(entry, dict):
            item[key] = CommentedMap(entry)
            item[key].fa.set_flow_style()
    item.ca.items[list(item)[-1]] = [None, None, comment, None]
    return item


def _without_aliases(node: Any) -> Any:
    alone: Any
    if isinstance(node, CommentedMap):
        alone = CommentedMap({key: _without_aliases(value) for key, value in node.items()})
    elif isinstance(node, CommentedSeq):
        alone = CommentedSeq([_without_aliases(value) for value in node])
    else:
        return node
    alone.ca.comment = copy.deepcopy(node.ca.comment)
    alone.ca.items.update(copy.deepcopy(node.ca.items))
    return alone


def _remove(node: CommentedMap, key: Any) -> None:
    """ruamel hangs a comment on the value before it, though it may be about the next key."""
    keys = list(node)
    notes = dict.fromkeys(_comments([node.ca.items.pop(key, None), node[key]]))
    del node[key]
    if notes and node:
        following = list(node)[min(keys.index(key), len(node) - 1)]
        node.yaml_set_comment_before_after_key(following, "\n".join(notes), node.lc.col or 0)


def _comments(part: Any) -> Iterator[str]:
    if isinstance(part, CommentToken):
        yield from (line.strip("# ") for line in part.value.splitlines() if line.strip())
    if isinstance(part, CommentedMap | CommentedSeq):
        yield from _comments([part.ca.comment, *part.ca.items.values()])
    if isinstance(part, dict | list):
        for entry in part.values() if isinstance(part, dict) else part:
            yield from _comments(entry)
