"""The public functions: each reads files, calls down, and writes files."""
