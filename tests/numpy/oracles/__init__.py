"""The oracle's rules for topics that have a file of their own, by the operation's name."""

RULES = {}
