"""Tooltips for the terms of art."""

from mepesd_gui.report.explanations import CALIBRATION, KEY_SEARCH, PROVENANCE, SAMPLING

TERMS = {
    "rank": (
        "People in order of score, those with a confirmed file first. Someone is always first, so rank alone accuses "
        "nobody."
    ),
    "verdict": (
        "Lead: a confirmed or suspected file, or images that together stand out. Nothing found: the checks are clean, "
        "and a typical payload in every image would have been caught. Awaiting analysis: the person holds files that "
        "no finished analysis covers. Inconclusive: hidden data is neither shown nor ruled out, for the reason given. "
        "Verdicts always come from the default detector."
    ),
    "status": (
        "Confirmed: a payload, a tool's header or an exact trace. Suspected: the file's own statistics, or a weak "
        "trace, pass a threshold that counts all the files of the case. Unconfirmed: a finding that chance or "
        "ordinary software could explain. Nothing found: every check that applies ran. "
        "Not examined: see the reason. A status never depends on the owner's verdict."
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
        "A large image's layers are computed for one part of 1,024 pixels at a time. Double-click a place in the "
        "photo, or zoom in on it, to go to its part."
    ),
    "score": (
        "Higher is more suspicious. With the default detector, 2 means that about 1 innocent user in 100 scores "
        f"this high, and 3 means 1 in 1,000. It is not a probability of guilt. {PROVENANCE}"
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
        "The Gaussian vote of Zhong et al.: how many of an image's 1,000 features lie where those of stego "
        "images do. It is a second opinion and plays no part in verdicts."
    ),
    "estimated": "Where data WOULD be hidden, as a network estimates it. Clean images light up too.",
    "true": (
        "Where data WOULD be hidden by the chosen method and payload, computed exactly. The papers call it the true "
        "map, but it does not show where any data is: clean images light up too."
    ),
    "difference": "The estimated map minus the computed one. It shows the estimator's error, not hidden data.",
    "layer": (
        "A finding: the pixels or bytes that hold it. "
        "Evidence: where the detector finds signs for (orange) and against (blue) hiding. Noise residual: what "
        "is left when the scene is filtered out. Bit plane: one bit of every pixel; 0 is the lowest."
    ),
    "errors": (
        "MAE: the mean absolute difference of the two maps. MRE: the mean relative difference. Max F-beta: how "
        "well the estimate outlines the likeliest places; 1 is perfect."
    ),
    "method": (
        "A hiding method. Adaptive ones, such as S-UNIWARD, put their changes in busy areas. LSB methods change "
        "lowest bits anywhere."
    ),
    "payload": "How much is hidden: bits a pixel, or for JPEG bits for each non-zero coefficient.",
    "covers": "A folder of photographs that are known to hide nothing. Each sub-folder counts as one source.",
    "re-embedder": "The method with which the analyst embeds again into each image under test.",
    "paired": (
        "Paired: training sees each photograph both clean and with data. Unpaired: the two sets are different "
        "photographs."
    ),
    "shared key": (
        "Re-embed with the steganographer's own secret key. A real analyst does not have it, so this only "
        "reproduces an experiment."
    ),
    "total error": (
        "P_E: the mean of the false-alarm and miss rates on single images. 0.5 is guessing. F_nc uses the "
        "image's SPAM features, F_re-emb those after re-embedding, F_DF their difference and F_CC both."
    ),
    "all pairs": (
        "Every embedder with every re-embedder, paired and not, with each kind of key. It takes far longer "
        "than one pair. If you cancel, it goes on later from where it stopped."
    ),
    "grid": (
        "How many points of total error the chosen features save over F_nc, averaged over the payloads. Green: "
        "re-embedding helps. Choose a cell to see its curves."
    ),
    "power": (
        "The chance that hiding this much in every image would have made a lead, averaged over the users of the case."
    ),
    "loss": (
        "What training minimises, on the training images. Validation is the error on images held back from training."
    ),
    "audit": "Everything done to this case. Each entry's hash covers the one before it, so an edit shows.",
    "false alarm": f"The share of cases with only innocent users that may show a lead. {PROVENANCE}",
}
