"""The user's files as they are: which images there are, and what their labels say."""
