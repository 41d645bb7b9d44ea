"""The objectives that write: seq2seq, the auto-encoders, skip-thought, and language models."""

from .model import TextModel, restore_text_model
from .training import train
from .translator import Translator, restore_translator

__all__ = ["TextModel", "Translator", "restore_text_model", "restore_translator", "train"]
