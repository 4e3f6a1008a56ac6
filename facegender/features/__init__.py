"""Fixed features: each turns a batch of images into a row of numbers an image."""
