"""Learned linear maps, fitted inside each training fold."""
