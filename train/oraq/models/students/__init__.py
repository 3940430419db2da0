"""One file a student. `config/registry.py` gives each its name."""
