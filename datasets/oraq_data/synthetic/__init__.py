"""The drawn datasets, which need no download."""
