"""The grammars that read an assertion, and the printers that write one."""
