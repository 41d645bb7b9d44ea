"""Features, supervision, losses, the trainer, metrics and the model file."""
