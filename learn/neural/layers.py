"""Forms of three common operations that train several times as fast on a CPU."""

import torch
from torch import Tensor, nn

HAS_BFLOAT16 = any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
_LEAST_WORK = 2**22
"""Below this many multiplications, converting the operands costs more than it saves."""


class Linear(nn.Linear):
    """Multiplies in bfloat16 while training, on a CPU that has instructions for it. Results never do."""

    def forward(self, input: Tensor) -> Tensor:
        large = input.numel() * self.out_features >= _LEAST_WORK
        if not (large and self.training and HAS_BFLOAT16 and input.is_cpu and input.dtype == torch.float32):
            return super().forward(input)
        rows = input.flatten(0, -2).bfloat16()
        # A kernel is compiled for each shape, so there are only four row counts to an octave.
        spare = -len(rows) % 2 ** max(0, len(rows).bit_length() - 3)
        padded = nn.functional.pad(rows, (0, 0, 0, spare))
        bias = None if self.bias is None else self.bias.bfloat16()
        products = nn.functional.linear(padded, self.weight.bfloat16(), bias)
        return products[: len(rows)].float().view(*input.shape[:-1], -1)


def tanh(values: Tensor) -> Tensor:
    """By way of the logistic function, whose kernel is up to nine times as fast."""
    return 2 * (2 * values).sigmoid() - 1


def dropout(values: Tensor, rate: float) -> Tensor:
    """Draws one random byte for each value, so the rate is rounded down to 256ths."""
    dropped = int(256 * rate)
    if not dropped:
        return values
    noise = torch.empty(values.numel() // 8 + 1, dtype=torch.int64, device=values.device).random_(
        -(2**63), None
    )
    kept = noise.view(torch.uint8)[: values.numel()].view(values.shape) >= dropped
    return values * kept.to(values.dtype).mul_(256 / (256 - dropped))
