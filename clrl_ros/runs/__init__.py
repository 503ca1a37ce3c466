"""Run folders, their logs and the report."""
