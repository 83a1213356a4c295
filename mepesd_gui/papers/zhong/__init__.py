"""Zhong et al., "Steganographer Detection via Multi-Scale Embedding Probability Estimation", ACM TOMM, 2019.

In the paper                                      Module
------------------------------------------------  ---------------------------------------------------
Section 3.1, Table 6: the map estimator           networks.estimator
Eqs. 1 to 3: its loss                             networks.estimator (Estimator.loss)
Eq. 4: the map's normalisation by omega           networks.estimator, maps, training.estimator
Section 3.2, Table 7: the feature extractor       networks.extractor, training.extractor_lesson
Eq. 5: the high-pass filter                       networks.extractor (high_pass)
Eq. 6: the map at each scale                      networks.extractor (Extractor)
Eqs. 7 to 9: the Gaussian vote                    vote, training.vote_fitting
MEPESD_u's threshold                              vote (vote_threshold)
Eqs. 10 to 12: the errors of a map                maps (map_errors)
MMD and clustering                                outliers, rankers
The baselines MDNNSD, SRMQ1_SD and XuNet_SD       networks.baselines, rich_model, networks.extractor
Tables 1 to 3 and 5; Figs. 7 to 10, 12 and 13     protocol, evaluation
Table 4: the time that ranking takes              timing

`description` takes an image through both networks, and `second_opinions` offers the result to an analysis.
The histograms of the window and the report calibrate the vote first; see `papers.calibrated_vote`.

The paper has no tied weights (`networks.tied_layers`, `networks.paired_kernels`), no discriminant backbone
(`map_weighted`, `networks.discriminants`), no teacher (`training.teacher`) and no residual detector.
"""
