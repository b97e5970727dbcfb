"""Other people's files in, a Recording out, and back."""
