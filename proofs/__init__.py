"""The theorems: a module per topic. `refpca prove` rechecks them all."""
