"""Layers that several students share."""
