"""Arrays, matrices, threads, and the base of every step."""
