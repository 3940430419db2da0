"""The frozen models under a `FeatureStudent`: a detector, and a vision-language model."""
