"""What a case is given, and what it returns."""

import dataclasses
import functools
import types

import pytest
import torch
from convexp_worker.cases.arguments import read_argument, read_arguments
from convexp_worker.cases.case_result import CaseResult
from convexp_worker.errors import Unsupported
from convexp_worker.pytorch.tensors import leaves, span
from torch import nn


@pytest.mark.parametrize(
    "text, default, value",
    [
        ("-3", 0, -3),
        ("1e-3", 0.0, 0.001),
        ("off", True, False),
        ("Yes", False, True),
        ("no", "", "no"),
        ("(3, 5)", (), (3, 5)),
        ("50", "", "50"),
        ("None", 1, None),
        ("nearest", None, "nearest"),
        ("bfloat16", torch.float32, torch.bfloat16),
        ("torch.channels_last", None, torch.channels_last),
        ("torch.relu", None, "torch.relu"),
    ],
)
def test_an_arguments_default_decides_how_it_is_read(text, default, value):
    read = read_argument(text, default)
    assert (read, type(read)) == (value, type(value))


def test_unknown_and_missing_arguments_are_refused():
    assert read_arguments("a", lambda n=0, **more: None, "n=1\nm=x=y") == {"n": 1, "m": "x=y"}
    with pytest.raises(Unsupported, match="case_a has no argument m; it takes n$"):
        read_arguments("a", lambda n=0: None, "m=1")
    with pytest.raises(Unsupported, match="needs its argument n: add --set arg.n=VALUE"):
        read_arguments("a", lambda n, *rest: None, "")


@pytest.mark.parametrize(
    "value, args, kwargs",
    [
        (max, (), {}),
        ((max, (1, 2)), (1, 2), {}),
        ([max, [1, 2]], (1, 2), {}),
        ((max, 1, 2), (1, 2), {}),
        ((max, (1,), {"key": 3}), (1,), {"key": 3}),
        ((max, {"key": 3}), (), {"key": 3}),
    ],
)
def test_each_form_of_returning_a_call(value, args, kwargs):
    assert CaseResult.of(value) == CaseResult(max, args, kwargs, bool(args or kwargs))


@pytest.mark.parametrize("value", [None, 3, (), (3, max)])
def test_what_is_no_call_is_not_taken_for_one(value):
    assert CaseResult.of(value) is None


class Holder:
    def __init__(self, model):
        self.parts = types.SimpleNamespace(by_name={"net": model})

    def run(self, x):
        return self.parts.by_name["net"](x)


WRAPPERS = {
    "itself": lambda model: model,
    "closure": lambda model: lambda x: model(x),
    "method": lambda model: Holder(model).run,
    "partial": lambda model: functools.partial(lambda net, x: net(x), model),
    "decorated": lambda model: torch.no_grad()(lambda x: model(x)),
}


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_the_model_is_found_behind_a_wrapper(wrapper):
    model, x = nn.BatchNorm1d(2), torch.ones(3, 2)
    returned = CaseResult.of((WRAPPERS[wrapper](model), (x,)))
    assert returned.modules() == [model]
    assert list(map(id, returned.weights())) == list(map(id, model.parameters()))
    assert list(map(id, returned.tensors())) == list(
        map(id, [x, *model.parameters(), *model.buffers()])
    )


def test_the_tensors_of_an_optimiser_or_a_data_set_are_not_the_calls():
    optimiser = object.__new__(torch.optim.SGD)
    optimiser.state, held = {"momentum": torch.ones(1)}, torch.ones(2)
    data = torch.utils.data.TensorDataset(torch.ones(3))
    assert [len(t) for t in CaseResult.of(lambda: (optimiser, data, held)).weights()] == [2]


def test_leaves_are_found_in_every_container_even_one_that_holds_itself():
    endless = [4]
    endless.append(endless)
    pair = dataclasses.make_dataclass("Pair", ["a", "b"])(1, {"key": (2, [3])})
    assert list(leaves(pair)) == [1, 2, 3]
    assert list(leaves(endless)) == [4] * 8


def test_the_span_of_a_view():
    x = torch.ones(4, 6)
    assert [span(view) for view in (x, x.t(), x[:, ::2], x[0].expand(5, 6), x[:0])] == [
        24,
        24,
        23,
        6,
        0,
    ]
