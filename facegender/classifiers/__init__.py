"""Classifiers over one or more feature branches."""
