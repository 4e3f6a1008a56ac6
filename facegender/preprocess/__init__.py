"""From an aligned crop to the image that a feature reads."""
