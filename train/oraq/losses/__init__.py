"""Matching, detection losses and distillation, batched over layers and images."""
