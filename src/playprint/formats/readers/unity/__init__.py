"""The `.demo` files that Unity's ML-Agents records."""
