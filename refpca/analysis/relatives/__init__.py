"""Other methods that are eigenproblems in disguise, each a thin layer on the same engine."""
