"""The messages and diagnostics that all nodes publish."""
