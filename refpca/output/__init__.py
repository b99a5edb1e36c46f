"""Documents, and how they are written as text, Markdown, LaTeX, HTML, JSON and CSV."""
