"""Users' names in a CSV file, which a spreadsheet must not take for formulas."""

import re

# A spreadsheet that splits at semicolons or tabs overlooks the quotes, and starts a cell there too.
FORMULA = re.compile(r'(?:^|(?<=[;\t\r\n]))(?=[\s"]*[=+\-@])')


def inert(text: str) -> str:
    """With an apostrophe wherever a cell could start like a formula."""
    return FORMULA.sub("'", text)
