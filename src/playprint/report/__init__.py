"""Results as sentences, tables, figures, and one page that holds them all."""
