"""How the statistics work, for the window's glossary."""

SAMPLING = (
    "The trained detector and the colour model read only samples of a large image. Weighted stego, the sign test and "
    "the exchange rate read all of it."
)
LOW_SCORE = "A score near zero, or below it, means that nothing stood out."
NO_SCORE = (
    "A person with a confirmed file needs no score. For others, none is possible if the statistics could judge none of "
    "their images."
)
CALIBRATION = (
    "Every statistic is judged by one calibration, which was measured on a corpus of innocent files. A statistic "
    "abstains, and gives no score, on a kind of image that it was not calibrated for."
)
KEY_SEARCH = "If the search for Steghide's key covers a file and finds nothing, that overrules the Steghide statistic."
PROVENANCE = (
    "Hiding data in a JPEG's picture means writing the file again. So files that a software library rewrote get a "
    "larger share of the allowed false alarms than files in a camera's or a service's own layout, and need less "
    "evidence to stand out. Being rewritten never makes a lead by itself."
)
