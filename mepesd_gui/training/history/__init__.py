"""Simulate the innocent things that happen to photographs. Training uses them to make many sources from few.

Module       Makes                            For
-----------  -------------------------------  ---------------------
files        A whole PNG or JPEG file         The default detectors
retouch      A JPEG's edited twin             The JPEG detector
colour       A square of lossless colour      The colour model

Each draws its random numbers in an order of its own, on which the shipped models' training data depends.
"""
