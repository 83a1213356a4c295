"""Record a training step as a CUDA graph. It is a thousand tiny kernels, which take longer to launch than to run."""

from collections.abc import Callable

import torch
from torch import Tensor

_REHEARSALS = 3  # so that whatever is tuned, compiled or made at first use is not recorded


class Replayed:
    """Calls `step` as it is, until its work stops changing after `settled` calls. From then on it replays it.

    A replay runs no Python. So `step` must never wait for the device, and must keep in tensors all that changes.
    """

    def __init__(self, step: Callable[..., Tensor], settled: int) -> None:
        self._step, self._calls_left = step, settled + _REHEARSALS
        self._stream, self._graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()  # type: ignore[no-untyped-call]
        self._inputs: list[Tensor] = []

    def __call__(self, *batch: Tensor) -> Tensor:
        if self._calls_left:
            self._calls_left -= 1
            return self._rehearse(*batch)
        if not self._inputs:
            self._inputs = [each.clone() for each in batch]
            with torch.cuda.graph(self._graph, stream=self._stream):
                self._output = self._step(*self._inputs)
        for recorded, given in zip(self._inputs, batch, strict=True):
            recorded.copy_(given)
        self._graph.replay()
        return self._output.clone()

    def _rehearse(self, *batch: Tensor) -> Tensor:
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            output = self._step(*batch)
        torch.cuda.current_stream().wait_stream(self._stream)
        return output
