"""Schemas, learners, explanations and checkpoints."""
