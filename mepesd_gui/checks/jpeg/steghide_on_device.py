"""The sieve of `steghide_sieve` in torch, for a GPU. It reads the same tables, and passes the same seeds."""

import numpy as np
import torch
from torch import Tensor

from mepesd_gui.checks.jpeg.steghide_sieve import LOW_BITS, ROW, ROWS, TOP_BITS, WORDS, Tables
from mepesd_gui.networks.runtime import halving
from mepesd_gui.records.arrays import Array

_BATCH = 1 << 18  # rows at once, which makes each array of words 16 MB


def _drawn_bits(strings: Tensor, carries: Tensor, jump: list[int], choices: int, rows: Tensor) -> Tensor:
    """[row, word]: the lowest bit of the sample that each seed takes at one draw."""
    a, c, inverse = jump
    state = a * rows + c
    r = (state & (ROWS - 1)) * choices >> LOW_BITS
    column = ((state >> LOW_BITS) * inverse + torch.arange(WORDS, device=rows.device)) & (ROW - 1)
    word, by = column & (WORDS - 1), column // WORDS
    at = (r >> TOP_BITS) * WORDS + word
    this = strings[at]
    drawn = this ^ ((this ^ strings[at + WORDS]) & carries[(r & (ROW - 1)) * WORDS + word])
    # Rotate right. torch's words are signed, so the sign that a shift copies is masked off.
    rest = 63 - by
    return (drawn >> by) & ~(torch.full_like(rest, -2) << rest) | (drawn << 1 << rest)


def _sieve(tables: Tables, strings: Tensor, carries: Tensor, part: range) -> Array:
    rows = torch.arange(part.start, part.stop, device=strings.device)[:, None]
    more_than = [rows.new_zeros(len(rows), WORDS) for _ in range(tables.forgiven + 1)]  # so many wrong bits
    group = len(tables.jumps) // len(tables.expected)
    for symbol, expected in enumerate(tables.expected.tolist()):
        wrong = torch.full_like(more_than[0], -expected)
        for draw in range(symbol * group, (symbol + 1) * group):
            wrong ^= _drawn_bits(strings[draw], carries[draw], tables.jumps[draw].tolist(), tables.samples - draw, rows)
        for count in range(tables.forgiven, 0, -1):
            more_than[count] |= more_than[count - 1] & wrong
        more_than[0] |= wrong
    alive = ~more_than[-1].flatten()
    places = alive.nonzero()[:, 0]
    which, bits = ((alive[places, None] >> torch.arange(64, device=rows.device)) & 1).nonzero().T
    places = places[which]
    return ((places % WORDS + WORDS * bits) * ROWS + part.start + places // WORDS).cpu().numpy()


def sieve(device: str, tables: Tables, rows: range) -> Array:
    strings, carries = (
        torch.from_numpy(table.view(np.int64)).flatten(1).to(device) for table in (tables.strings, tables.carries)
    )

    def in_batches(size: int) -> Array:
        parts = (rows[start : start + size] for start in range(0, len(rows), size))
        return np.concatenate([_sieve(tables, strings, carries, part) for part in parts])

    return halving(in_batches, _BATCH)
