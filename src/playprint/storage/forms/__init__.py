"""The stored forms: one module for each version of each format.

A released form never changes. To store something else, add a module for the next version, which reuses the forms
that stay, and a migration to it in `storage/catalogue.py`.
"""

import msgspec


class Form(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Its fields' names are the keys in the file, and its `tag`, if it has one, is stored as `type`."""
