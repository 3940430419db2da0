"""The matcher, and one criterion a task. All work on whole batches and all layers at once."""
