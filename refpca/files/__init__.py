"""Tables in, documents out. Nothing here knows what a principal component is."""
