"""Principal component analysis and its relatives, on the certified spectrum."""
