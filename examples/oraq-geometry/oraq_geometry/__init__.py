"""A student, a loss and a prior that plug into Oraq. See its docs/extending.md."""
