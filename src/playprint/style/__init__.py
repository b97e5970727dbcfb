"""Integer states and actions in; profiles, distances and evidence out."""
