"""The conformance vectors, their schema and the adapters: data for `refpca check`."""
