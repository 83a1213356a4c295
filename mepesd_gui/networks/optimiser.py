"""SOAP (Vyas et al., 2024): Adam in the eigenbasis of each layer's gradient covariances.

Neighbouring pixels are strongly correlated, so rotating the gradient pays for itself many
times over on networks this small.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

_LARGEST_ROTATED_SIDE = 640
_REFRESH_EVERY = 25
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

    def direction(self, gradient: Tensor, step: int) -> Tensor:
        for side, covariance in self.covariances.items():
            covariance.lerp_(gradient.T @ gradient if side else gradient @ gradient.T, 1 - _VARIANCE_DECAY)
            if step % _REFRESH_EVERY == 1:
                scaled = covariance.cpu().double()
                self.bases[side] = torch.linalg.eigh(scaled / (scaled.trace() + 1e-30))[1].to(gradient)
        self.mean.lerp_(gradient, 1 - _MOMENTUM)
        self.variance.lerp_(self.rotate(gradient).square(), 1 - _VARIANCE_DECAY)
        spread = (self.variance / (1 - _VARIANCE_DECAY**step)).sqrt_() + 1e-8
        return self.rotate((self.rotate(self.mean) / spread / (1 - _MOMENTUM**step)).clamp_(-3, 3), back=True)


class Soap:
    def __init__(self, weights: Iterable[Tensor], decay: float) -> None:
        self._layers = [_Layer(weight) for weight in weights]
        self._decay = decay
        self._step = 0

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Apply the gradients, then clear them."""
        self._step += 1
        for layer in self._layers:
            weight = layer.weight
            if weight.grad is not None:
                if weight.dim() > 1:
                    weight.mul_(1 - rate * self._decay)
                weight.sub_(
                    layer.direction(weight.grad.reshape(layer.shape), self._step).view(weight.shape), alpha=rate
                )
                weight.grad = None
