"""What a folder or a page may be trusted with: forged records, given names, seeds and credentials."""

import json
from pathlib import Path
from random import Random

import pytest

import coopbench
from coopbench import UsageError
from servers import error
from stock import ROOT, edit_record

SECRET = "s3cr3t-Tok3n"


@pytest.mark.parametrize("disguise", [{"kind": "model"}, {"model": "bot/expert", "revision": "bot/anchor-a"}])
def test_a_record_cannot_say_that_its_partner_is_not_the_suites_bot(disguise):
    Path("suite.toml").write_text('games = "codenames"\nwith = "bot/anchor-a"\nrole = "guesser"\nepisodes = 1')
    (honest,) = coopbench.load(coopbench.run(suite="suite.toml", players="bot/random", out="out"))
    (episode,) = coopbench.deal("codenames", split="test")
    episode.submit(0, "WEATHER 2")
    episode.submit(
        1,
        coopbench.Registry()
        .games["codenames"]
        .bots["random"](episode.pending[0].view, Random(episode.pending[0].seed)),
    )
    forged = episode.record().model_dump(mode="json") | honest.model_dump(
        mode="json", include={"id", "players", "team"}
    )
    forged["team"][0] |= disguise
    Path("out/episodes.jsonl").write_text(json.dumps(forged) + "\n")
    (problem,) = coopbench.verify("out", suite="suite.toml").problems
    assert "not those of run.json" in problem or "a bot's move" in problem


@pytest.fixture
def guessers():
    coopbench.import_episodes("cultural-codes", ROOT / "tests/data/release-1/sources/turns", "people")
    run = coopbench.run(players="bot/random", recorded="people", out="out")
    assert coopbench.verify(run).ok
    return len(list(coopbench.load(run))) - 1


def test_a_record_cannot_escape_its_replay_by_calling_itself_imported(guessers):
    edit_record("out", guessers, lambda record: record.update(imported=True))
    assert "one of its players plays here" in coopbench.verify("out").problems[0]


def test_a_record_cannot_choose_its_own_instance_beside_recorded_people(guessers):
    edit_record("out", guessers, lambda record: record["instance"]["targets"].append("ANY"))
    assert "is not that of an imported episode" in coopbench.verify("out").problems[0]


@pytest.mark.parametrize("clue", ["r2d2", "007", "new york", "catch-22", "u.s."])
def test_a_recorded_clue_is_played_as_it_was_given(clue):
    for task, text, output in [
        ("clue_generation_task", "targets: ['robot']", clue),
        ("generate_guess_task", f"remaining: ['robot', 'tree'], hint: {clue}", "robot"),
    ]:
        Path("data", task).mkdir(parents=True)
        Path("data", task, "val.csv").write_text(f'base_text,output\n"{text}",{output}\n')
    coopbench.import_episodes("cultural-codes", "data", "people")
    run = coopbench.run(players=["bot/anchor-a", "bot/anchor-c"], recorded="people")
    assert run.complete and coopbench.verify(run).ok
    assert {record.outcome["clue"] for record in coopbench.load(run)} == {clue}


@pytest.mark.parametrize("format", ["table", "md", "latex", "html", "csv", "json"])
def test_a_given_name_never_hides_the_model(server, format):
    run = coopbench.run("codenames", players=server.player("tiny", "name=openai/gpt-5"), episodes=1)
    Path(run, "episodes.jsonl").write_text(
        Path(run, "episodes.jsonl").read_text().replace('"model":"m"', '"model":null')
    )
    shown = coopbench.render(run, format=format, brief=True).partition('<script type="application/json"')[0]
    assert "local/tiny" in shown.replace("<wbr>", "")


@pytest.mark.slow
@pytest.mark.parametrize("format", ["md", "latex", "html", "csv"])
def test_no_publishable_format_holds_a_seed_that_was_set(format):
    seeds = {"public": None, "private": 8113275604519, "other": 9113275604519}
    for out, seed in seeds.items():
        coopbench.run(players="bot/random", episodes=1, seed=seed, settings={"games": 1}, out=out)
    for folders in ["private"], seeds, reversed(seeds):
        assert "113275604519" not in coopbench.render(*folders, format=format, analyses=True).replace("<wbr>", "")
    assert "8113275604519" in coopbench.render("private")


@pytest.mark.parametrize(
    "option",
    [
        f"extra.api_base=http://user:{SECRET}@127.0.0.1:9/v1",
        f"extra.api_base=http://127.0.0.1:9/{SECRET}/v1",
        f"extra.proxy.url=http://127.0.0.1:9/v1?code={SECRET}",
        f"system=See http://user:{SECRET}@127.0.0.1:9/",
    ],
)
def test_an_address_with_a_credential_is_refused_among_stored_options(server, option):
    with pytest.raises(UsageError) as raised:
        coopbench.run("codenames", players=server.player(options=option), out="out")
    assert (SECRET in str(raised.value), Path("out").exists()) == (False, False)


@pytest.mark.parametrize("backend", ["local", "openai"])
def test_a_token_in_an_addresss_path_reaches_no_file_or_log(server, monkeypatch, caplog, backend):
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    server.respond = lambda request: (
        server.answer(request) if len(server.requests) < 3 else error(404, server.paths[-1])
    )
    run = coopbench.run("codenames", players=f"{backend}/m,base_url={server.url}/{SECRET}/v1", episodes=2, out="out")
    assert (run.complete, server.paths[0]) == (False, f"/{SECRET}/v1/chat/completions")
    assert SECRET not in caplog.text + "".join(path.read_text() for path in Path("out").iterdir())
    assert f"base_url={server.url}/…/v1" in coopbench.render(run)


def test_a_servers_name_for_its_model_is_printable_on_the_page(server):
    server.respond = lambda request: (
        200,
        server.answer(request)[1] | {"model": f"\x1b[31m\u202e{len(server.requests)}"},
    )
    run = coopbench.run("codenames", players=server.player(options="any_model=true"), episodes=1)
    page = coopbench.render(run, format="html").partition('id="about"')[0]
    assert "mixes the replies" in page and not {"\x1b", "\u202e"} & set(page)


@pytest.mark.parametrize("text", ["", " \n\n", "\ufeff\u200b"])
def test_a_consent_file_without_text_is_refused(text):
    Path("consent.txt").write_text(text)
    with pytest.raises(UsageError, match="nobody would be asked for consent"):
        coopbench.serve("gbs", consent="consent.txt", port=0, out="out")


def test_a_headers_value_reaches_the_server_and_no_file(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    player = server.player(options=f"extra.extra_headers.X-Config={SECRET}", backend="openai")
    assert coopbench.run("codenames", players=player, episodes=1, out="out").complete
    assert server.headers[0]["X-Config"] == SECRET
    assert SECRET not in "".join(path.read_text() for path in Path("out").iterdir())
