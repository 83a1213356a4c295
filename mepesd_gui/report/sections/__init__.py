"""The typed sections of the report, and their words, one module a section. `resources/report.typ` lays them out."""
