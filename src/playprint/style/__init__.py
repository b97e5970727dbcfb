"""The papers' measures: integer states and actions in; profiles, distances and similarities out."""
