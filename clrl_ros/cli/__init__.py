"""The `clrl` command, one verb a file."""
