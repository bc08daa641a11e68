import pytest
from hypothesis import given
from hypothesis import strategies as st

from coopbench import UsageError
from coopbench.format.study import Closed, Entered, Joined, Opened, Seated, StudyLine
from coopbench.format.upgrade import parse, study
from coopbench.serving.study.pay import has_earned
from coopbench.serving.study.roll import ACTIVE, NEXT, Roll

PEOPLE = st.sampled_from("abc")
EPISODES = st.sampled_from("xyz")
ENTRIES = st.one_of(
    st.builds(Entered, person=PEOPLE, phase=st.sampled_from(list(NEXT))),
    st.builds(Seated, episode=EPISODES, protocol=st.just("p"), index=st.just(0), players=st.tuples(PEOPLE)),
    st.builds(Closed, episode=EPISODES, verdict=st.just(""), counts=st.booleans()),
    st.builds(Opened, episodes=st.just(2), consent=st.none(), excuses=st.booleans()),
)


@given(st.lists(ENTRIES, max_size=30))
def test_what_is_read_back_is_what_happened_and_a_code_once_earned_is_kept(entries):
    written, earned = [Joined(person=name, token_hash=name) for name in "abc"], set()
    live = Roll(written)
    for entry in entries:
        try:
            Roll([*written, entry])
        except UsageError:
            continue
        live.apply(entry)
        written.append(entry)
        assert earned <= (earned := {name for name, each in live.people.items() if has_earned(each)})
    again = Roll(parse(StudyLine, entry.model_dump_json().encode(), "") for entry in written)
    assert [vars(each) for each in again.people.values()] == [vars(each) for each in live.people.values()]
    assert list(again.active) == list(live.active)
    assert set(live.active) == {name for name, each in live.people.items() if each.phase in ACTIVE}


def test_a_step_that_cannot_follow_is_damage():
    with pytest.raises(UsageError, match="a line was lost or moved"):
        Roll([Joined(person="a", token_hash=""), Entered(person="a", phase="result")])


@pytest.mark.parametrize(("excused", "phase"), [("true", "done"), ("false", "dismissed")])
def test_a_dismissal_of_format_1_keeps_its_meaning(excused, phase):
    line = f'{{"kind":"dismissed","person":"a","excused":{excused}}}'.encode()
    entry = parse(StudyLine, line, "", study)
    assert (entry.kind, entry.person, entry.phase) == ("entered", "a", phase)
