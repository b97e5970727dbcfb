"""Pic-a-boo: four players in a dark room, each trying to photograph the other three."""
