"""The rules of pay hold, in whatever order people, partners and the server behave well or badly."""

import asyncio
import shutil
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from coopbench import Ask, Backend, Outcome, Player, ProviderError, Registry, Reply, answer_number, ask_all
from coopbench.models.budget import Budget
from coopbench.plan.order import order_of
from coopbench.plan.planner import make_plan
from coopbench.plan.players import Connector
from coopbench.running.destination import opened
from coopbench.running.runner import Runner
from coopbench.serving.study import pages
from coopbench.serving.study.attendance import Clock
from coopbench.serving.study.design import Design, add_study
from coopbench.serving.study.pages import participant_rows
from coopbench.serving.study.private import Private
from coopbench.serving.study.roll import Roll
from coopbench.serving.study.study import Study
from coopbench.store.folder import Folder
from stock import Told, toy

PATIENCE = 12
SOMEONE = st.integers(0, 5)


def play(draw):
    """By the deal, the seats move in turn or at once."""
    read = partial(answer_number, low=0, high=100)
    for seats in [[0], [1], [0], [1]] if draw.luck < 0.5 else [[0, 1], [0, 1]]:
        yield from ask_all(Ask(seat, Told(luck=draw.luck), read) for seat in seats)
    return Outcome(ending="played", score=1)


class Model(Player):
    mood = "well"

    async def reply(self, request):
        while self.mood == "hung":  # noqa: ASYNC110  # each example has a loop of its own
            await asyncio.sleep(0)
        if self.mood == "gone":
            raise ProviderError("no credit", "stop_player")
        return Reply(text="1" if self.mood == "well" else "no idea")


MODEL = Model()
REGISTRY = Registry(
    toy(roles=("namer", "namer"), play=play), Backend(name="moody", summary="", connect=lambda *_: MODEL)
)


@dataclass
class Visitor:
    """What an onlooker at their side would know of them."""

    token: str
    page: dict
    is_awake: bool = True
    is_typing: bool = False
    has_moved: bool = False
    has_seen_a_warning: bool = False
    was_failed: bool = False
    was_offered: bool = False
    was_exported: bool = False
    seconds_waited: int = 0
    seconds_quiet: int = 0


class Days(RuleBasedStateMachine):
    @initialize(partner=st.sampled_from(["human", "human", "bot/random", "moody/m"]), practice=st.booleans())
    def open(self, partner, practice):
        self.folder, self.loop = Path(tempfile.mkdtemp()) / "out", asyncio.new_event_loop()
        self.partner, self.practice, self.now, self.visitors, MODEL.mood = partner, practice, 1e9, {}, "well"
        self.start()

    def start(self):
        order = order_of({"games": "toy", "with": self.partner})
        whole = make_plan([order], Connector(REGISTRY), add=add_study)
        plan, (dealer,) = whole.only([]), whole.dealers.values()
        seatings = [tuple(None if name == "human" else name for name in team) for _, team in whole.teams]
        design = Design(dealer, seatings, whole.deals, 2, 6, 4, PATIENCE, None, "C0DE", None, False, self.practice)
        self.files, self.tasks = ExitStack(), []
        plan, writer = self.files.enter_context(opened(plan, self.folder))
        writer.adopt(plan)
        runner = Runner(plan, writer, 4, Budget(None, 0, 0))
        self.study = Study(design, plan, runner, writer, Private(self.folder), self, Clock(lambda: self.now))
        self.settle()

    def create_task(self, work):
        self.tasks.append(self.loop.create_task(work))
        return self.tasks[-1]

    def crash(self):
        tasks = asyncio.all_tasks(self.loop)
        for task in tasks:
            task.cancel()
        if tasks:
            self.loop.run_until_complete(asyncio.wait(tasks))
        self.files.close()

    def teardown(self):
        if hasattr(self, "loop"):
            self.crash()
            self.loop.close()
            shutil.rmtree(self.folder.parent)

    def settle(self):
        """Let the games go on, and every page that is awake fetch its news."""

        async def spin():
            for _ in range(40):
                await asyncio.sleep(0)

        self.loop.run_until_complete(spin())
        for task in self.tasks:
            assert not task.done() or task.cancelled() or not task.exception()
        for visitor in self.visitors.values():
            if visitor.is_awake:
                page = visitor.page = pages.state(self.study, self.study.arrive(visitor.token))
                deadline = page["deadline"]
                visitor.has_seen_a_warning |= bool(deadline and deadline["warns"] and deadline["is_for_others"])
                visitor.was_offered |= page["may_stop"] or bool(page.get("code"))
                visitor.was_failed |= "not your fault" in page.get("verdict", "")

    def someone(self, number):
        name = list(self.visitors)[number % len(self.visitors)]
        return self.study.roll.people[name], self.visitors[name]

    @precondition(lambda self: len(self.visitors) < 6 and self.study.is_admitting)
    @rule()
    def join(self):
        token = str(len(self.visitors))
        self.study.join(token, None, None)
        self.visitors[self.study.arrive(token).name] = Visitor(token, {})
        self.settle()

    @precondition(lambda self: self.visitors)
    @rule(numbers=st.lists(SOMEONE, min_size=1, max_size=6))
    def press_the_main_button(self, numbers):
        for person, visitor in map(self.someone, numbers):
            if visitor.is_awake and visitor.page.get("turn"):
                self.study.participants[person.name].work()
                is_taken = self.study.move(person, visitor.page["turn"], "5")
                visitor.has_moved |= is_taken and not visitor.page.get("practice")
                visitor.seconds_quiet = 0
            elif visitor.is_awake and visitor.page["phase"] in ("result", "absent"):
                self.study.proceed(person)
                visitor.seconds_quiet = 0
            self.settle()

    @precondition(lambda self: self.visitors)
    @rule(number=SOMEONE)
    def take_the_code(self, number):
        person, visitor = self.someone(number)
        self.study.stop(person)
        assert pages.state(self.study, person).get("code") == "C0DE" or not visitor.was_offered
        self.settle()

    @precondition(lambda self: self.visitors)
    @rule(number=SOMEONE, what=st.sampled_from(["is_awake", "is_typing"]))
    def change(self, number, what):
        _, visitor = self.someone(number)
        setattr(visitor, what, not getattr(visitor, what))
        self.settle()

    @precondition(lambda self: self.visitors)
    @rule(number=SOMEONE, phase=st.sampled_from(["lobby", "result"]))
    def a_screen_locks_and_the_study_fills(self, number, phase):
        person, visitor = self.someone(number)
        for _ in range(12):
            if not (person.finished and person.phase == phase):
                self.press_the_main_button([number, number + 1])
        visitor.is_awake = False
        self.time_passes(PATIENCE + 5)
        while self.study.is_admitting and len(self.visitors) < 8:
            self.join()

    @precondition(lambda self: self.partner == "moody/m")
    @rule(mood=st.sampled_from(["well", "hung", "babbling", "gone"]))
    def the_model_changes(self, mood):
        MODEL.mood = mood
        self.settle()

    @rule(seconds=st.sampled_from([1, 5, 9, 13, 26, 40]))
    def time_passes(self, seconds):
        for _ in range(seconds):
            self.now += 1
            before = {name: self.study.roll.people[name].phase for name in self.visitors}
            was_due = {name: self.study.attendance.deadline(self.study.roll.people[name]) for name in self.visitors}
            for name, visitor in self.visitors.items():
                is_at_work = visitor.is_awake and visitor.is_typing
                if is_at_work:
                    self.study.participants[name].work()
                visitor.seconds_quiet = 0 if is_at_work else visitor.seconds_quiet + 1
                is_waiting = before[name] in ("lobby", "playing") and not was_due[name]
                visitor.seconds_waited += is_waiting and visitor.is_awake
            self.study.tick()
            for name, visitor in self.visitors.items():
                phase = self.study.roll.people[name].phase
                if phase != before[name] and phase == "left":
                    assert was_due[name] or not visitor.is_awake, "someone was sent away who had nothing to do"
                    assert was_due[name] or before[name] == "lobby" or not visitor.has_moved, "a sleeper lost a game"
                    is_at_work = visitor.seconds_quiet < 2 * PATIENCE / 3 and visitor.is_awake
                    assert not is_at_work or visitor.has_seen_a_warning, "someone at work was sent away unwarned"
            self.settle()

    @rule(seconds=st.sampled_from([1, 30]), leaving=st.sets(SOMEONE))
    def the_server_is_down(self, seconds, leaving):
        taking_part = set(self.study.roll.active)
        self.crash()
        self.now += seconds
        down = Roll(Folder(self.folder).study()).silent_for(self.study.clock.date)
        for name in taking_part:  # a page that went only just before cannot be told from one that is there
            self.visitors[name].was_failed |= not self.study.roll.people[name].is_away
        paid = self.check_export(down)
        assert all(name in paid for name in taking_part if self.visitors[name].has_moved)
        cut_off = [name for number, name in enumerate(self.visitors) if number in leaving and name in taking_part]
        for name in cut_off:
            self.visitors[name].is_awake = False
        self.start()

    @invariant()
    def the_rules_hold(self):
        paid = self.check_export(None)
        for name, visitor in self.visitors.items():
            page = pages.state(self.study, self.study.roll.people[name])
            is_shut_out = page["phase"] in ("absent", "done") and not page.get("may_return")
            # The first page names no other way to lose the code, besides not coming back.
            is_as_warned = not visitor.has_moved and not self.study.is_admitting
            assert name in paid or not is_shut_out or is_as_warned, "someone can neither finish nor be paid"

    def check_export(self, seconds_down):
        rows = {
            row["participant"]: row for row in participant_rows(Roll(Folder(self.folder).study()), {}, {}, seconds_down)
        }
        for name, visitor in self.visitors.items():
            is_paid = rows[name]["earned_code"]
            assert is_paid or not (visitor.was_offered or visitor.was_exported), "an offer was taken back"
            has_waited = visitor.seconds_waited > PATIENCE / 2 or visitor.was_failed
            assert not is_paid or visitor.has_moved or has_waited, "someone is paid for nothing"
            visitor.was_exported = is_paid
        return {name for name, row in rows.items() if row["earned_code"]}


TestDays = pytest.mark.slow(Days.TestCase)
TestDays.settings = settings(settings.get_profile("seeded"), max_examples=100, stateful_step_count=30)


@pytest.fixture
def days():
    machine = Days()
    yield machine
    machine.teardown()


def until_the_first_waits(days, people):
    """The first visitor has moved, and waits for the others."""
    for _ in range(people):
        days.join()
    while not days.someone(0)[1].has_moved or days.someone(0)[1].page["turn"]:
        days.press_the_main_button([0] if days.someone(0)[1].page["turn"] else [1])
    return days.someone(0)[0]


def test_a_sleeper_is_paid_when_the_last_model_stops(days):
    days.open("moody/m", False)
    days.the_model_changes("hung")
    person = until_the_first_waits(days, 1)
    days.change(0, "is_awake")
    days.the_model_changes("gone")
    days.time_passes(2 * PATIENCE)
    assert person.name in days.check_export(None)


def test_a_sleeper_whose_partner_has_left_can_go_on_in_a_full_study(days):
    days.open("human", False)
    person = until_the_first_waits(days, 2)
    days.change(0, "is_awake")
    days.time_passes(3 * PATIENCE)
    for _ in range(4):
        days.join()
    days.change(0, "is_awake")
    page = days.someone(0)[1].page
    assert (person.phase, days.study.is_admitting, page["may_return"]) == ("left", False, True)
    assert "Another player has left" in page["why"]


@pytest.mark.parametrize("phase", ["lobby", "result"])
def test_whoever_has_finished_a_game_comes_back_to_a_full_study_and_finishes(days, phase):
    days.open("human", False)
    person = until_the_first_waits(days, 2)
    while person.phase != "result":
        days.press_the_main_button([1] if days.someone(1)[1].page.get("turn") else [0])
    days.press_the_main_button([0] * (phase == "lobby"))
    for number in 0, 1:
        days.change(number, "is_awake")
    days.time_passes(PATIENCE + 5)
    for _ in range(4):
        days.join()
    assert (person.phase, days.study.is_admitting) == ("left", False)
    for number in 0, 1:
        days.change(number, "is_awake")
    for _ in range(12):
        days.press_the_main_button([0, 1])
    assert (person.phase, person.reason) == ("done", "finished")


def test_pages_that_go_away_together_are_no_outage(days):
    days.open("bot/random", False)
    for number in range(3):
        days.join()
        days.press_the_main_button([number])
    for number in range(3):
        days.change(number, "is_awake")
    days.time_passes(5)
    assert not days.check_export(None)


@pytest.mark.parametrize(("seconds", "paid"), [(1, 0), (3 * PATIENCE, 1)])
def test_only_a_long_outage_pays_someone_who_has_yet_to_move(days, seconds, paid):
    days.open("bot/random", False)
    days.join()
    days.the_server_is_down(seconds, leaving=set())
    assert len(days.check_export(None)) == paid


@pytest.mark.parametrize(("seconds_awake", "paid"), [(PATIENCE - 5, 0), (PATIENCE + 1, 1)])
def test_the_lobby_pays_only_for_a_wait_with_the_page_open(days, seconds_awake, paid):
    days.open("human", False)
    days.join()
    days.time_passes(seconds_awake)
    days.change(0, "is_awake")
    days.time_passes(3 * PATIENCE)
    assert len(days.check_export(None)) == paid


def test_the_last_game_earns_the_code_before_its_result_is_read(days):
    days.open("bot/random", False)
    days.join()
    person, _ = days.someone(0)
    while person.finished < 2:
        days.press_the_main_button([0])
    assert (person.phase, days.check_export(None)) == ("result", {person.name})
