"""Why a parser read an utterance as it did, and what a model holds."""
