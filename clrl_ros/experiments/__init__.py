"""Training, evaluation, sweeps and reports."""
