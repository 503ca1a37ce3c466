"""The Categorization and Learning algorithm of Agostini and Celaya."""
