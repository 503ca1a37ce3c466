"""Tic-tac-toe as Agostini and Celaya pose it."""
