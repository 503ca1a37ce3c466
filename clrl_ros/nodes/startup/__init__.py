"""Launching, starting and configuring nodes."""
