"""A trained model: applying it, and storing it."""
