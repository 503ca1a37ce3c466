"""Carrying the stored steps of a checkpoint to a changed task."""
