"""Tooltips for the terms of art."""

from mepesd_gui.report.calibration_words import FEATURE_KEY
from mepesd_gui.report.explanations import CALIBRATION, KEY_SEARCH, LOW_SCORE, NO_SCORE, PROVENANCE, SAMPLING

TERMS = {
    "rank": (
        "People in order of score, those with a confirmed file first. Someone is always first, so rank alone accuses "
        "nobody."
    ),
    "verdict": (
        "Lead: a confirmed or suspected file, or images that together stand out. Nothing found: the checks are clean, "
        "and a standard test amount in every photo would have been detected at least 8 times in 10. "
        "Awaiting analysis: the person holds files that no finished analysis covers. "
        "Inconclusive: hidden data is neither shown nor ruled out, for the reason given. "
        "Not analysed: none of the person's files could be analysed, for example because none is an image. "
        "Verdicts always come from the default detector."
    ),
    "status": (
        "Confirmed: a payload, a tool's header or an exact trace. Suspected: the file's own statistics, or a weak "
        "trace, pass a threshold that counts all the files of the case. Unconfirmed: a finding that chance or "
        "ordinary software could explain. Nothing found: every check that applies ran. "
        "Checks only: the exact checks found nothing, and no statistic reads such a file. Not examined: see the "
        "reason. Opened: a document or message whose contents are listed separately. A status never depends on the "
        "owner's verdict."
    ),
    "checks": (
        "The exact checks look for payloads, tools' headers and bytes that nothing accounts for. Found: they confirmed "
        "a file. Clean: every quick one ran on every image, and no bytes are unexplained. Incomplete: neither."
    ),
    "key search": (
        "Steghide can be found without its passphrase by trying every key, which takes seconds a file. So an analysis "
        f"searches only the likeliest files; Search deeper does the rest. {KEY_SEARCH}"
    ),
    "recovered": "What was hidden, as plain text, bytes or a picture. It is never run, since it may be harmful.",
    "structure": "Every byte of the file, by the part that it belongs to. Double-click a part to see its bytes.",
    "exhibit": "An exhibit has a number, and the report shows it with its hash, its source and its finding.",
    "part": (
        "Bit planes and noise are shown for one part of a large photo at a time. Double-click a place in the photo, "
        "or zoom in on it, to go to its part."
    ),
    "score": (
        "Higher is more suspicious. With the default detector, 2 means that about 1 innocent user in 100 scores "
        f"this high, and 3 means 1 in 1,000. {LOW_SCORE} It is not a probability of guilt. {NO_SCORE} "
        f"{PROVENANCE}"
    ),
    "caught": (
        "The least that would have made a lead 8 times in 10, had it been hidden in every image or in only one. It is "
        "measured by test embedding in this person's own images. bpp is bits a pixel; bpnzAC is bits for each "
        "non-zero JPEG coefficient."
    ),
    "detector": f"What describes each image. Only the default gives verdicts; the rest are second opinions. {SAMPLING}",
    "ranking": (
        "How images become one score a user. Pooled: their combined evidence. Gaussian vote: how many features "
        "look like those of stego images. MMD: the distance between two users' features. Clustering and LOF pick "
        "out the user farthest from the others."
    ),
    "threshold": (
        "The shaded band holds 19 in 20 innocent users. The dashed threshold is set so that a case of innocent "
        "users rarely shows any lead."
    ),
    "image score": (
        "How suspicious one file's statistics look, in standard deviations of innocent files, overall or for one "
        f"family of methods. A short message leaves it unmoved, so a confirmed file can score low. {CALIBRATION}"
    ),
    "votes": (
        "Each of a photo's 1,000 features votes if it looks like those of photos with hidden data. This is the "
        "Gaussian vote of Zhong et al., corrected here for the source by comparing with other people's photos."
    ),
    "estimated": (
        "A network estimates where data would be hidden, from the photo's texture. A clean photo lights up too."
    ),
    "true": (
        "This is where the chosen method would hide the chosen payload, computed exactly. The papers call it the true "
        "map, but it does not show where any data is: a clean photo lights up too."
    ),
    "layer": (
        "A finding marks the pixels or bytes that hold it. The maps show where an adaptive method would hide data, "
        "whether or not any is there. A bit plane shows one bit of every pixel, and bit 0 is the lowest."
    ),
    "errors": (
        "This says how well the network estimates the map, and nothing about hidden data. A correlation of 1 is "
        "perfect. MAE is the mean absolute difference of the maps, and MRE the mean relative one. Max F-beta says how "
        "well the estimate outlines the likeliest places, where 1 is perfect."
    ),
    "method": (
        "A way of hiding data. Adaptive methods, such as S-UNIWARD, put their changes in the busy parts of a photo. "
        "Others, such as Steghide and LSB replacement, do not choose places by texture, so they have no map."
    ),
    "payload": (
        "How much is hidden, in bits for each pixel (bpp), or in a JPEG, bits for each non-zero coefficient (bpnzAC). "
        "A payload of 10% is 0.1 bpp."
    ),
    "covers": "A folder of photographs that are known to hide nothing. Each sub-folder counts as one source.",
    "re-embedder": "The method with which the analyst hides test data in each image under test.",
    "paired": (
        "The detector can learn from each photograph both clean and with data, which the paper calls paired. "
        "Or it can learn from different photographs for each, which is unpaired."
    ),
    "shared key": (
        "Re-embed with the hider's own secret key. A real analyst does not have it, so this only reproduces an "
        "experiment."
    ),
    "total error": (
        "The error, P_E in the paper, is the mean of the false-alarm and miss rates on single images. "
        f"An error of 50% is guessing. {FEATURE_KEY}"
    ),
    "all pairs": (
        "Try each of the hider's methods with each method of re-embedding. It takes far longer than one pair. "
        "If you cancel, it goes on later from where it stopped."
    ),
    "grid": (
        "Each cell says how many percentage points of error re-embedding saves, averaged over the payloads. "
        "It helps where the cell is green. Click a cell to see its curves."
    ),
    "power": (
        "The chance that hiding this much in every photo would have made a lead, averaged over the people of the case. "
        "bpp is bits for each pixel, and bpnzAC is bits for each non-zero coefficient of a JPEG."
    ),
    "loss": (
        "The loss says how badly the model fits its training photos. The error is measured on photos that were held "
        "back from training. If it still falls at the end, more photos would help. The extractor draws no curves."
    ),
    "audit": "Everything done to this case. Each entry's hash covers the one before it, so an edit shows.",
    "false alarm": f"The share of cases with only innocent users that may show a lead. {PROVENANCE}",
}
