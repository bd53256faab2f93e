"""The machines that players are measured against, one module or package each."""
