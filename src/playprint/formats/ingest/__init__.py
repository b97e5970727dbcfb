"""The stages that every table goes through, whatever its format."""
