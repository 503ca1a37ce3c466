"""Reading recordings, and cutting them into steps."""
