"""Looks for certificates, witnesses and counterexamples. Untrusted."""
