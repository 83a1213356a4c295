"""Progonov, "Statistical stegdetectors performance by message re-embedding".

In the paper                                      Module
------------------------------------------------  ---------------------------------------------------
HUGO, S-UNIWARD, MG and MiPOD                     mepesd_gui.embedding, which the whole product shares
Eq. 6: the residual energy of a block             mepesd_gui.embedding.gaussian_model
The SPAM features                                 spam
Eqs. 10 to 13: F_nc, F_re-emb, F_DF and F_CC      re_embedded
The ensemble classifier                           fld_ensemble
The total error P_E                               mepesd_gui.training.total_error
Section 6: one embedder and one re-embedder       experiment
Figs. 1 to 4: all 16 pairs                        grid

`second_opinion` offers a saved ensemble to an analysis.
"""
