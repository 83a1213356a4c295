"""Covers held on the training device, where their stego twins are made afresh for every step."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor

from mepesd_gui.embedding import juniward, suniward
from mepesd_gui.embedding.simulator import changes_from_costs, value_range
from mepesd_gui.imaging.blocks import BLOCK_BASIS, Component
from mepesd_gui.imaging.picture import Jpeg, Picture, Raster
from mepesd_gui.imaging.tiles import TILE, split
from mepesd_gui.records.arrays import Array

_BLOCKS = TILE // 8
_DEAREST = 6e4  # of the costs, in units of a cover's least; float16 holds no more


def whole_tile(cover: Picture) -> Picture:
    """A cover of at most a tile, repeated to fill one."""
    if isinstance(cover, Raster):
        return Raster(split(cover.planes)[0])
    blocks = cover.luminance.coefficients
    margins = [(0, _BLOCKS - count) for count in blocks.shape[:2]] + [(0, 0)] * 2
    return Jpeg((Component(np.pad(blocks, margins, "wrap"), cover.luminance.table),))


def _embedding(cover: Picture, payloads: Sequence[float]) -> tuple[Array, Array, Array, Array]:
    """Its values and their steps, S-UNIWARD's or J-UNIWARD's costs, and the Lagrange multiplier of each payload."""
    if isinstance(cover, Jpeg):
        part = cover.luminance
        values, table, costs, places = part.coefficients, part.table, juniward.costs(part), part.nonzero_ac()
    else:
        values = cover.main_plane()
        table, costs, places = np.ones((8, 8)), suniward.costs(values), values.size
    cheapest, multipliers = costs.argmin(), []
    for payload in payloads:  # Gibbs's rule, solved for the multiplier at the place whose cost is the unit
        changes = changes_from_costs(values, payload * places, costs)
        up, down = float(changes.up.flat[cheapest]), float(changes.down.flat[cheapest])
        multipliers.append(max(0.0, np.log((1 - up - down) / max(up, down, 1e-30))))
    relative = np.minimum(costs / costs.flat[cheapest], _DEAREST).astype(np.float16)
    return values, table.astype(np.float32), relative, np.array(multipliers, np.float32)


def _plane(blocks: Tensor) -> Tensor:
    return blocks.transpose(-3, -2).flatten(-2).flatten(-3, -2)


class TwinSource:
    """`covers` are whole tiles, all lossless or all JPEG, each with the map that it and its twins are given."""

    def __init__(
        self, covers: Iterable[tuple[Picture, Array]], payloads: Sequence[float], device: torch.device
    ) -> None:
        rows = [(*_embedding(cover, payloads), its_map.astype(np.float16)) for cover, its_map in covers]
        self._values, self._tables, self._costs, self._multipliers, self._maps = (
            torch.from_numpy(np.stack(column)).to(device) for column in zip(*rows, strict=True)
        )
        self._jpeg = self._values.dtype != torch.uint8
        self._basis = torch.tensor(BLOCK_BASIS, dtype=torch.float32, device=device)

    def chances(self, chosen: Tensor, payloads: Tensor) -> tuple[Tensor, Tensor]:
        """Of +1 and of -1, for these covers. `payloads` are places in the list of them."""
        values, (lowest, highest) = self._values[chosen], value_range(of_pixels=not self._jpeg)
        multipliers = self._multipliers[chosen, payloads].view(-1, *[1] * (values.dim() - 1))
        odds = (-multipliers * self._costs[chosen]).clamp_(min=-50).exp_()
        up, down = odds * (values < highest), odds * (values > lowest)
        total = 1 + up + down
        return up / total, down / total

    def twins(self, chosen: Tensor, payloads: Tensor, keys: torch.Generator, boost: float = 1.0) -> Tensor:
        """[pair, cover or twin, ...] of pixels or coefficients. `boost` multiplies the changes."""
        up, down = self.chances(chosen, payloads)
        draw, covers = torch.rand(up.shape, generator=keys, device=up.device), self._values[chosen].float()
        stegos = (
            covers
            + (draw < (boost * up).clamp_(max=0.5)).float()
            - (draw >= 1 - (boost * down).clamp_(max=0.5)).float()
        )
        return torch.stack([covers, stegos], dim=1)

    def picture(self, index: int, values: Tensor) -> Picture:
        """One of `twins` of this cover."""
        if not self._jpeg:
            return Raster(values.cpu().numpy().astype(np.uint8)[None])
        table = self._tables[index].cpu().numpy().astype(int)
        return Jpeg((Component(values.cpu().numpy().astype(np.int16), table),))

    def inputs(
        self, chosen: Tensor, twins: Tensor, turn: int = 0, shift: Sequence[int] = (0, 0)
    ) -> tuple[Tensor, Tensor]:
        """The pixels and the maps, [image, 1, row, column], in one of eight orientations and rolled round by `shift`.

        Rolling puts a cover elsewhere on the network's grids, which makes it harder to learn by heart. A JPEG's table
        is not symmetric, so it is only mirrored. Its blocks move whole, and their frequencies stay in place.
        """
        weights, axes = self._maps[chosen].float(), [axis for axis, bit in ((-2, 1), (-1, 2)) if turn & bit]
        if self._jpeg:
            blocks = ((twins * self._tables[chosen, None, None, None]).flatten(-2) @ self._basis).view_as(twins)
            twins = _plane(blocks + 128).round_().clamp_(0, 255).flip(axes)
            weights = weights.view(-1, _BLOCKS, 8, _BLOCKS, 8).flip([2 * axis for axis in axes]).view_as(weights)
            shift = [each // 8 * 8 for each in shift]
        else:
            twins, weights = ((each.mT if turn & 4 else each).flip(axes) for each in (twins, weights))
        both = twins, weights.expand_as(twins)
        pixels, maps = (each.reshape(-1, 1, TILE, TILE).roll(list(shift), (2, 3)).contiguous() for each in both)
        return pixels, maps
