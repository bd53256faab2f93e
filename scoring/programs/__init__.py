"""C source, the intermediate form it is lowered to, and that form's runs and proof obligations."""
