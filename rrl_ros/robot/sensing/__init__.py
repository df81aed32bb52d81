"""From camera images, laser scans and encoders to readings."""
