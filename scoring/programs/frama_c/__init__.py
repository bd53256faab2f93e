"""The export, which lets Frama-C check a proof on the source that it was made for."""
