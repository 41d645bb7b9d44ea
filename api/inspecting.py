"""Look inside a model file or a grammar."""

from typing import Any

from .data.files import StrPath, display_name
from .data.grammars import grammar_path, read_grammar_text
from .grammar.checking import Checked, check_grammar
from .learn.explaining.inspection import describe_network, describe_parser
from .learn.modelfile import Stored, reading_model
from .learn.parser import KIND, Parser


def inspect_model(path: StrPath, top: int = 10, match: str = "") -> dict[str, Any]:
    """What `inspect -m --json` prints. It needs neither the model's executor nor torch.

    `top` bounds each list of words or features, and `match` keeps only those that hold this text.
    """
    with reading_model(path) as stored:
        found: dict[str, Any] = {"kind": stored.kind, "format": stored.format}
        if stored.kind != KIND:
            return found | describe_network(stored)
        sparse = stored._replace(document=stored.document | {"scorer": None})
        found |= describe_parser(Parser.restore(sparse), top, match)
        if scorer := stored.document.get("scorer"):
            arrays = {name: array for name, array in stored.arrays.items() if "/" in name}
            found["encoder"] = {"kind": scorer["kind"]} | describe_network(
                Stored("", scorer["model"], arrays)
            )
        if reranker := stored.document["reranker"]:
            weights = sorted(reranker[1].items(), key=lambda each: -abs(each[1]))
            found["reranker"] = {
                "name": reranker[0],
                "weights": dict([each for each in weights if match in each[0]][:top]),
            }
        return found


def inspect_grammar(grammar: StrPath) -> Checked:
    """Every undefined, unused, cyclic and ill-typed rule of a Lark file or a bundled grammar."""
    path, _ = grammar_path(grammar)
    return check_grammar(read_grammar_text(path), display_name(path), read_grammar_text)
