"""The account of a run: tables, figures and pages."""
