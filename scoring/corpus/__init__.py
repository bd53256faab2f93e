"""The shape rules and the StormBound audit."""
