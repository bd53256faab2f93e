"""Keeps users' text from running as a formula when a CSV is opened in a spreadsheet."""

# Some spreadsheets also take the full-width signs.
FORMULA_SIGNS = tuple("=+-@＝＋－＠")


def safe_cell(value: object) -> str:
    """The cell's text, behind an apostrophe where a spreadsheet would evaluate it. Numbers stay numbers."""
    text = "" if value is None else str(value)
    if isinstance(value, int | float):
        return text
    runs = text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(FORMULA_SIGNS)
    return f"'{text}" if runs else text
