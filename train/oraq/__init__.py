"""The training job, and the detectors that it makes."""
