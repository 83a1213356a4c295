"""The steps that build a case file, one a module. A released step is never edited."""
