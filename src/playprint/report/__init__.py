"""Results as sentences, tables, terminal text, figures, and one page that holds them all."""
