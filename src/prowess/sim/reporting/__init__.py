"""Output formats for studies: tables, the HTML report and data files."""
