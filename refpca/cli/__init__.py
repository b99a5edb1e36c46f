"""The `refpca` command: a thin module per subcommand."""
