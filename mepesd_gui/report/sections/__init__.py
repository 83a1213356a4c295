"""The words and tables of the PDF, one module a section. `resources/report.typ` lays them out."""
