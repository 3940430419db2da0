"""The students, and the backbones, layers and detectors that they are made of."""
