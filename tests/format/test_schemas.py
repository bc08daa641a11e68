import json
import runpy

import jsonschema
import jsonschema_rs
import pytest
from hypothesis import given
from hypothesis import strategies as st

import coopbench
from coopbench.format.schemas import UNAIDED, Schema, generate, published
from coopbench.frozen import digest
from stock import ROOT, schema

OLD_LINES = (ROOT / "tests/data/format-1/episodes.jsonl").read_text().splitlines()
ODD_VALUES = [None, True, 0, 1, -1, 1.0, 0.5, 2, 1e300, 2**70, "", "move", "1", [], [1], {}, {"kind": "move"}]


def test_the_committed_schemas_are_those_of_the_models():
    for name, model in runpy.run_path(ROOT / "scripts/write_schemas.py")["MODELS"].items():
        assert schema(name) == generate(model), "run write_schemas.py"


def test_the_schemas_of_format_1_are_as_they_were_released():
    assert digest([published(name, 1) for name in ("episode", "journal", "leaderboard", "run")]) == "7cc4d113d504"


def test_the_schemas_of_format_2_are_as_they_were_released():
    names = "abandoned", "episode", "journal", "leaderboard", "private", "run", "study", "waste"
    assert digest([published(name, 2) for name in names]) == "d053734c7f64"


def test_all_that_is_written_validates_with_plain_jsonschema(bots_run):
    validator = jsonschema.Draft202012Validator(schema("episode"))
    for line in (bots_run / "episodes.jsonl").read_bytes().splitlines():
        validator.validate(json.loads(line))
    jsonschema.validate(json.loads((bots_run / "run.json").read_bytes()), schema("run"))
    jsonschema.validate(json.loads(coopbench.render(bots_run, format="json", analyses=True)), schema("leaderboard"))
    assert not validator.is_valid(json.loads(line) | {"score": 2})


@pytest.mark.parametrize("version", [1, 3])
@given(data=st.data())
def test_the_fast_path_agrees_with_jsonschema_on_damaged_records(version, data):
    lines = (
        OLD_LINES if version == 1 else [each.model_dump_json() for each in coopbench.load(ROOT / "tests/data/format-1")]
    )
    record = parent = json.loads(data.draw(st.sampled_from(lines)))
    while True:
        key = data.draw(st.sampled_from(list(parent) if isinstance(parent, dict) else range(len(parent))))
        if not (parent[key] and isinstance(parent[key], dict | list) and data.draw(st.integers(0, 3))):
            break
        parent = parent[key]
    if data.draw(st.booleans()):
        parent[key] = data.draw(st.sampled_from(ODD_VALUES))
    else:
        del parent[key]
    content = published("episode", version)
    assert jsonschema_rs.is_valid(content, record) == jsonschema.Draft202012Validator(content).is_valid(record)


def test_a_fault_is_worded_by_jsonschema_however_many_values_came_before():
    checker = Schema({"properties": {"score": {"maximum": 1}}})
    faults = {checker.fault({"score": score}) for score in [1, 2] * UNAIDED}
    assert faults == {None, "/score: 2 is greater than the maximum of 1"}
