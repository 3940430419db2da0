"""Weights on disk: Oraq's own model files, and other programs' checkpoints."""
