"""The operator's own machines: a command, or a language model. See docs/outside-machines.md."""
