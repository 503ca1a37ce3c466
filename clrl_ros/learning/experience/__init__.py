"""Steps as they were measured, and the inputs that are derived from them and their past."""
