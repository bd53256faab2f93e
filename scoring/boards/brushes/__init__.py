"""What a player paints with. A brush is a module here with a `Brush`, and a place in `registry.BRUSHES`."""
