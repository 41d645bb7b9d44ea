"""Neural composition. This package is the only one that imports torch."""

from .model import NeuralModel, restore
from .training import train

__all__ = ["NeuralModel", "restore", "train"]
