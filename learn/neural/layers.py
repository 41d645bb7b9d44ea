"""Forms of common operations that train several times as fast on a CPU."""

import torch
from torch import Tensor, nn

HAS_BFLOAT16 = any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
_LEAST_WORK = 2**22
"""Below this many multiplications, converting the operands costs more than it saves."""


class Linear(nn.Linear):
    """Multiplies in bfloat16 while training, on a CPU that has instructions for it. Results never do."""

    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias, self.training)


def linear(input: Tensor, weight: Tensor, bias: Tensor | None, training: bool) -> Tensor:
    if not (training and _gains_by_bfloat16(input, len(weight))):
        return nn.functional.linear(input, weight, bias)
    rows = input.flatten(0, -2).bfloat16()
    # A kernel is compiled for each shape, so there are only four row counts to an octave.
    spare = -len(rows) % 2 ** max(0, len(rows).bit_length() - 3)
    padded = nn.functional.pad(rows, (0, 0, 0, spare))
    products = nn.functional.linear(padded, weight.bfloat16(), None if bias is None else bias.bfloat16())
    return products[: len(rows)].float().view(*input.shape[:-1], -1)


def open_lstm(width: int, size: int) -> nn.LSTM:
    """An LSTM whose forget gate starts open."""
    lstm = nn.LSTM(width, size, batch_first=True)
    nn.init.ones_(lstm.get_parameter("bias_hh_l0")[size : 2 * size])
    return lstm


def recur(lstm: nn.LSTM, input: Tensor, state: tuple[Tensor, Tensor]) -> tuple[Tensor, tuple[Tensor, Tensor]]:
    """Run an LSTM on from a state, with the precision of `Linear`."""
    if not (lstm.training and _gains_by_bfloat16(input, lstm.hidden_size)):
        outputs, state = lstm(input, state)
        return outputs, state
    weights = {name: weight.bfloat16() for name, weight in lstm.named_parameters()}
    start = (state[0].bfloat16(), state[1].bfloat16())
    outputs, (hidden, memory) = torch.func.functional_call(lstm, weights, (input.bfloat16(), start))
    return outputs.float(), (hidden.float(), memory.float())


def _gains_by_bfloat16(input: Tensor, outputs: int) -> bool:
    return (
        input.numel() * outputs >= _LEAST_WORK
        and HAS_BFLOAT16
        and input.is_cpu
        and input.dtype == torch.float32
    )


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
