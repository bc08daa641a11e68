"""Linear layers for a CPU that decodes a few rows at once, as it does for the seats of one team."""

from torch import Tensor, nn

FEW_ROWS = range(2, 8)


class FewRowsLinear(nn.Linear):
    """With so few rows, the CPU's matrix product is up to twice as quick with the weights on the left."""

    def forward(self, input: Tensor) -> Tensor:
        if input.shape[:-1].numel() not in FEW_ROWS:
            return super().forward(input)
        output = (self.weight @ input.reshape(-1, self.in_features).T).T.contiguous().view(*input.shape[:-1], -1)
        return output if self.bias is None else output + self.bias


def tune_for_few_rows(model: nn.Module) -> None:
    for layer in model.modules():
        if type(layer) is nn.Linear:
            layer.__class__ = FewRowsLinear
