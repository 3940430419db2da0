"""The object detectors that students stand on, and their released weights."""
