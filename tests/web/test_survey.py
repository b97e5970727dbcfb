"""The recognition study. Every answer here is made up by the test."""

import csv
import json
from math import comb

import pytest
from helpers import FIXTURES, written
from playwright.sync_api import expect
from serving import browsing, serving, until
from websockets.sync.client import connect

import playprint
from playprint import PlayprintError

COLOURS = ["red", "blue", "green", "yellow"]
WHY = '=cmd|"/c calc"!A1, <b>naïve</b>\nsecond line'


def answers_in(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def test_a_sitting_in_the_browser(picaboo_clones, tmp_path):
    out = tmp_path / "answers.jsonl"
    with (
        serving("survey", picaboo_clones, "--out", out, "--seconds", 1) as (address, _),
        browsing(address) as page,
    ):
        page.get_by_label("Your name").select_option(label="<i>masher</i>")
        page.get_by_role("button", name="Begin").click()
        expect(page.locator(".portrait b").filter(has_text="Your clone")).to_have_count(1)
        page.get_by_role("button", name="Next").click()
        for match, confidence in enumerate(["strongly agree", "agree", "disagree"], start=2):
            expect(page.locator("#heading")).to_have_text(f"Match {match} of 4")
            expect(page.locator(".portrait b")).to_have_text(COLOURS)
            assert (len(answers_in(out)) if out.exists() else 0) == match - 2
            page.get_by_label("green").check()
            page.get_by_label(confidence, exact=True).check()
            page.get_by_label("Why?").fill(WHY)
            page.get_by_role("button", name="Next").click()
        expect(page.get_by_role("status")).to_contain_text("Thank you")

    result = playprint.survey_results(out, out=tmp_path / "answers.csv")
    assert result.overall.right == sum(answer["clones"][2] == "<i>masher</i>" for answer in answers_in(out))
    assert [one.answers for one in result.by_confidence.values()] == [1, 1, 0, 1]
    with (tmp_path / "answers.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["why"] for row in csv.DictReader(file)] == ["'" + WHY] * 3


def test_the_page_is_never_told_the_answer(picaboo_clones, tmp_path):
    out = written(
        tmp_path, "answers.jsonl", (FIXTURES / "answers-1.jsonl").read_text(encoding="utf-8") + '{"time": "20'
    )
    words = "survey", picaboo_clones, "--out", out, "--seconds", 1, "--seed", 0, "--level", "pantry"
    with serving(*words) as (address, process), connect(f"ws://{address}/survey", proxy=None) as page:
        assert until(page, "room")["name"] == "pantry"
        for _ in range(4):
            page.send(json.dumps({"type": "join", "participant": 1}))
            assert sorted(until(page, "match")["labels"]) == [
                "Clone of <i>masher</i>",
                "Clone of sniper",
                "Control",
                "Your clone",
            ]
            page.send(json.dumps({"type": "ready"}))
            for number in 1, 2, 3:
                match = until(page, "match")
                assert all(450 < player["place"][0] < 1150 for player in match["scenes"][0]["players"])
                assert not any(
                    word in json.dumps(match) for word in ("hunter", "masher", "sniper", "ontrol", "clone")
                )
                assert (match["number"], len(match["scenes"])) == (number, 21)
                for _ in "double", "click":
                    page.send(
                        json.dumps(
                            {
                                "type": "choose",
                                "match": number,
                                "colour": "red",
                                "confidence": "agree",
                                "why": "",
                            }
                        )
                    )
            assert until(page, "thanks") == {"type": "thanks"}
        process.kill()
    result = playprint.survey_results(out)
    assert result.overall.answers == 1 + 12
    assert "line 2" in result.notes[0]
    given = [json.loads(line) for line in out.read_text(encoding="utf-8").splitlines()[2:]]
    assert len({answer["clones"].index("hunter") for answer in given}) > 2


def test_the_exact_test_on_the_papers_ten_of_eighteen(tmp_path):
    (answer,) = answers_in(FIXTURES / "answers-1.jsonl")
    lines = [
        json.dumps(answer | {"colour": colour}) for colour in ["blue"] * 10 + ["red"] * 5 + ["green"] * 3
    ]
    result = playprint.survey_results(written(tmp_path, "answers.jsonl", "\r\n".join(lines))).overall
    tails = [sum(comb(18, k) * p**k * (1 - p) ** (18 - k) for k in range(10, 19)) for p in (1 / 4, 1 / 3)]
    assert (result.right, result.chose_control) == (10, 3)
    assert [result.p_value, result.p_value_without_control] == pytest.approx(tails)


def test_other_files_are_refused_and_left_alone(picaboo_clones, tmp_path):
    other = written(tmp_path, "notes.txt", "milk\n")
    with pytest.raises(PlayprintError, match="something other"):
        playprint.survey(picaboo_clones, out=other)
    assert other.read_text() == "milk\n"
    with pytest.raises(PlayprintError, match="Upgrade"):
        playprint.survey_results(written(tmp_path, "later.jsonl", '{"version": 2}'))
