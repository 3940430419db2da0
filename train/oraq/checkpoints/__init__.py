"""Oraq's model files and checkpoints, their migrations, and converting others'."""
