"""Results made for people to look at: the worked derivation, plots and the HTML page."""
