"""The `.demo` files that Unity's ML-Agents records."""

from playprint.formats.readers.unity.reader import read

__all__ = ["read"]
