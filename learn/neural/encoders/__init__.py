"""The models of composition, by name. A new one is a subclass of `Encoder` and a line here."""

from ....grammar.errors import SemparseError
from .algebraic import Add, Combined, Multiply, WeightedAdd
from .base import Encoder
from .recursive import TreeLstm, TreeRnn
from .sequences import Attention, BiLstm, Cnn, Lstm
from .spinn import RlSpinn, Spinn

ENCODERS: dict[str, type[Encoder]] = {
    "add": Add,
    "weighted-add": WeightedAdd,
    "multiply": Multiply,
    "combined": Combined,
    "lstm": Lstm,
    "bilstm": BiLstm,
    "cnn": Cnn,
    "attention": Attention,
    "tree-rnn": TreeRnn,
    "tree-lstm": TreeLstm,
    "spinn": Spinn,
    "rl-spinn": RlSpinn,
}


def encoder_named(name: str) -> type[Encoder]:
    if name not in ENCODERS:
        hint = ". A Hugging Face model scores parsers only; here, name it with --vectors" * ("/" in name)
        raise SemparseError(f"there is no encoder named {name}; choose from {', '.join(ENCODERS)}{hint}")
    return ENCODERS[name]
