"""The engine: a plain library that turns C loops and tables into levels, and assertions into verdicts and awards."""

VERSION = "0.3.2"
