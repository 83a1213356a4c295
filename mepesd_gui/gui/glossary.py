"""Tooltips for the terms of art."""

TERMS = {
    "rank": "Users in order of score. Someone is always first, so rank alone accuses nobody.",
    "verdict": (
        "Lead: worth a closer look. Nothing found: a typical payload would have been caught. Inconclusive: "
        "neither can be said. Verdicts always come from the default detector."
    ),
    "score": (
        "Higher is more suspicious. With the default detector, 2 means that about 1 innocent user in 100 scores "
        "this high, and 3 means 1 in 1,000. It is not a probability of guilt."
    ),
    "images": "Distinct images that were analysed. Copies count once.",
    "examined": (
        "The share of each image that the trained detector read. Large images are sampled; the tests for common "
        "tools read all of every image."
    ),
    "caught": (
        "The smallest payload that would have made a lead 8 times in 10, had it been hidden in every image. It "
        "is measured by test embedding in this user's own images. bpp is bits a pixel; bpnzAC is bits for each "
        "non-zero JPEG coefficient."
    ),
    "detector": (
        "What describes each image. The figure is how often it ranks a hidden user first among 100, with 200 "
        "images each."
    ),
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
        "How suspicious one image looks, in standard deviations of innocent images. One image alone proves little."
    ),
    "votes": (
        "The Gaussian vote of Zhong et al.: how many of an image's 1,000 features lie where those of stego "
        "images do. It is a second opinion and plays no part in verdicts."
    ),
    "estimated": "Where data WOULD be hidden, as a network estimates it. Clean images light up too.",
    "true": "Where data WOULD be hidden by the chosen method and payload, computed exactly. Clean images light up too.",
    "difference": "The estimated map minus the true one. It shows the estimator's error, not hidden data.",
    "layer": (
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
    "power": (
        "The chance that hiding this much in every image would have made a lead, averaged over the users of the case."
    ),
    "loss": (
        "What training minimises, on the training images. Validation is the error on images held back from training."
    ),
    "audit": "Everything done to this case. Each entry's hash covers the one before it, so an edit shows.",
    "false alarm": "The share of cases with only innocent users that may show a lead.",
}
