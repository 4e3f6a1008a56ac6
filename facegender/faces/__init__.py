"""From a photo to aligned crops: decode, detect, align."""
