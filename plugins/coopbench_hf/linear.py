"""Linear layers for a CPU that decodes a few rows at once, as it does for the seats of one team."""

from torch import Tensor, nn

FEW_ROWS = range(2, 8)


class FewRowsLinear(nn.Linear):
    """With so few rows, the CPU's matrix product is up to twice as quick with the weights on the left."""

    def forward(self, input: Tensor) -> Tensor:
        """The result of `nn.Linear`, up to rounding."""
        leading = input.shape[:-1]
        if leading.numel() not in FEW_ROWS:
            return super().forward(input)
        rows = input.reshape(-1, self.in_features)
        product = (self.weight @ rows.T).T
        output = product.contiguous().view(*leading, -1)
        return output if self.bias is None else output + self.bias


def tune_for_few_rows(model: nn.Module) -> None:
    """Turn each plain `nn.Linear` into a `FewRowsLinear`, in place. Its subclasses are left alone."""
    for layer in model.modules():
        if type(layer) is nn.Linear:
            layer.__class__ = FewRowsLinear
