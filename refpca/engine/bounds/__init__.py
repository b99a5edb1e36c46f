"""The certificate, enclosures and rounding. Trusted, and imports nothing from `search`."""
