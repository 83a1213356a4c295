"""SOAP (Vyas et al., 2024): Adam in the eigenbasis of each layer's gradient covariances.

Neighbouring pixels are strongly correlated, so rotating the gradient pays for itself many
times over on networks this small.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

_LARGEST_ROTATED_SIDE = 640
_CPU_REFRESH, _GPU_REFRESH = 25, 100  # steps between eigenbases; a GPU stands idle while the CPU finds them
_MOMENTUM, _VARIANCE_DECAY = 0.95, 0.99


class _Layer:
    def __init__(self, weight: Tensor) -> None:
        self.weight = weight
        self.shape = (weight.shape[0], weight.numel() // weight.shape[0])
        self.mean, self.variance = weight.new_zeros(self.shape), weight.new_zeros(self.shape)
        sides = [side for side in (0, 1) if weight.dim() > 1 and 1 < self.shape[side] <= _LARGEST_ROTATED_SIDE]
        self.covariances = {side: weight.new_zeros(self.shape[side], self.shape[side]) for side in sides}
        self.bases: dict[int, Tensor] = {}

    def rotate(self, matrix: Tensor, back: bool = False) -> Tensor:
        for side, basis in self.bases.items():
            turn = basis.T if back else basis
            matrix = matrix @ turn if side else turn.T @ matrix
        return matrix

    def eigenbasis(self, side: int) -> Tensor:
        scaled = self.covariances[side].cpu().double()
        basis: Tensor = torch.linalg.eigh(scaled / (scaled.trace() + 1e-30))[1]
        return basis.to(self.mean)

    def direction(self, gradient: Tensor, mean_share: Tensor, variance_share: Tensor) -> Tensor:
        for side, covariance in self.covariances.items():
            covariance.lerp_(gradient.T @ gradient if side else gradient @ gradient.T, 1 - _VARIANCE_DECAY)
            if side not in self.bases:
                self.bases[side] = self.eigenbasis(side)
        self.mean.lerp_(gradient, 1 - _MOMENTUM)
        self.variance.lerp_(self.rotate(gradient).square(), 1 - _VARIANCE_DECAY)
        spread = (self.variance / variance_share).sqrt_() + 1e-8
        return self.rotate((self.rotate(self.mean) / spread / mean_share).clamp_(-3, 3), back=True)


class Soap:
    """Each step is `prepare` and then `step`. All that changes is in tensors, so `step` can be recorded."""

    def __init__(self, weights: Iterable[Tensor], decay: float) -> None:
        self._layers = [_Layer(weight) for weight in weights]
        self._decay = decay
        self._step = 0
        self._rate, self._mean_share, self._variance_share = self._layers[0].mean.new_zeros(3)
        self._refresh = _CPU_REFRESH if self._rate.is_cpu else _GPU_REFRESH

    def prepare(self, rate: float) -> None:
        if self._step % self._refresh == 0 or self._step == _CPU_REFRESH:
            for layer in self._layers:
                for side, basis in layer.bases.items():
                    basis.copy_(layer.eigenbasis(side))
        self._step += 1
        self._rate.fill_(rate)
        self._mean_share.fill_(1 - _MOMENTUM**self._step)
        self._variance_share.fill_(1 - _VARIANCE_DECAY**self._step)

    @torch.no_grad()
    def step(self) -> None:
        """Apply the gradients, then clear them."""
        kept = 1 - self._rate * self._decay
        for layer in self._layers:
            weight = layer.weight
            if weight.grad is not None:
                if weight.dim() > 1:
                    weight.mul_(kept)
                direction = layer.direction(weight.grad.reshape(layer.shape), self._mean_share, self._variance_share)
                weight.addcmul_(direction.view(weight.shape), self._rate, value=-1)
                weight.grad = None
