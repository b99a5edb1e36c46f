"""Grades other PCA implementations: vectors, tolerances, diagnoses and the adapter runner."""
