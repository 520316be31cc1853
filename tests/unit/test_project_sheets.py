from datetime import date

import pytest

from benchmarks.launch import badness, problem_for
from coordinator import planner
from coordinator.planner import nearby
from coordinator.project_sheets import Terms, Upload, read_project
from shared.refusal import Refusal

TEAM = "name,skills,capacity,holidays\nAda Okafor,backend; C#,10,2027-09-06 to 2027-09-07\nBen Ito,C,7.5,\n"
HEAD = "task,owner,points,skill,start,end,follows\n"
WEEK = "2027-09-06,2027-09-10"
JIRA = """\
Summary,Issue key,Issue id,Issue Type,Status,Resolution,Assignee,Due date,Labels,Labels,\
Inward issue link (Blocks),Outward issue link (Blocks),Outward issue link (Relates),\
Custom field (Start date),Custom field (Story Points),Custom field (Story point estimate)
Shop,S-1,1,Epic,To Do,,Ben Ito,24/Sep/27 12:00 AM,,,,,,,8,
Schema,S-2,2,Story,Done,Done,Ada Okafor,03/Sep/27 12:00 AM,,,,S-3,,,3,
API,S-3,3,Story,In Progress,,Ada Okafor,17/Sep/27 12:00 AM,urgent,backend,S-2,S-4,S-5,08/Sep/27 9:30 AM,8.0,
Driver,S-4,4,Story,To Do,,Ben Ito,24/Sep/27 12:00 AM,,,OTHER-9,,S-3,,,3
Idea,S-5,5,Story,To Do,,,,,,,,,,,
"""


def read(tasks, **terms):
    sheets = Upload("team.csv", TEAM.encode()), Upload("tasks.csv", tasks.encode())
    return read_project(*sheets, Terms(**terms), date(2027, 9, 1)).scenario


def test_jiras_export_is_read_as_it_comes():
    scenario = read(JIRA)
    project = scenario.project
    assert [
        (t.id, t.points / project.parts, t.skill, t.start.day, t.end.day, t.follows) for t in project.tasks
    ] == [
        ("s-3", 8, "backend", 8, 17, ()),
        ("s-4", 3, None, 23, 24, ("s-3",)),  # With no start, it takes the two days that Ben needs.
    ]
    assert project.launch == date(2027, 9, 24)
    assert "1 an epic, 1 done and 1 unassigned" in scenario.description
    assert [each.skills for each in project.team] == [("backend", "csharp"), ("c",)]


@pytest.mark.parametrize(
    ("rows", "cell", "cause"),
    [
        (f"A,Ada,1,C,{WEEK},", "B2", "is not on the team sheet"),
        (f"A,Ben Ito,1,C,{WEEK},B\nB,Ben Ito,1,C,{WEEK},A", "G", "closes a cycle"),
        (f"A,Ben Ito,1,C,{WEEK},Z", "G2", 'there is no task "Z"'),
        ("A,Ben Ito,1,C,03/04/2027,2027-09-10,", "E2", "03/04/2027"),
        ("A,Ben Ito,1,C,2027-09-11,2027-09-10,", "F2", "before the start"),
        ("A,Ben Ito,1,C,2027-09-11,2072-09-10,", "F2", "more than 104 weeks"),
        (f"A,Ben Ito,-1,C,{WEEK},", "C2", "not a number of points"),
        (f"A,Ben Ito,1,rust,{WEEK},", "D2", "nobody on the team has the skill"),
    ],
)
def test_a_mistake_is_named_by_its_cell(rows, cell, cause):
    with pytest.raises(Refusal) as refused:
        read(HEAD + rows)
    assert refused.value.message.startswith(f"tasks.csv: cell {cell}")
    assert cause in refused.value.message


@pytest.mark.parametrize("seed", range(4))
def test_searching_near_the_standing_plan_finds_one_as_good_as_searching_everything(seed, monkeypatch):
    problem = problem_for(seed, people=6, tasks_each=6)
    near = planner.plan(problem, patience=20, explain=False)
    monkeypatch.setattr(nearby, "FEWEST_NEEDS", 1000)
    whole = planner.plan(problem, patience=20, explain=False)
    assert near.status == whole.status
    assert sum(map(badness, near.choices.values())) == sum(map(badness, whole.choices.values()))


def test_a_total_row_is_no_task_and_any_title_gives_an_id():
    scenario = read(f"{HEAD}Price per m²,ben  ito,1,C,{WEEK},\nTotal,,1,,,,")
    assert [(task.id, task.owner) for task in scenario.project.tasks] == [("price-per-m2", "ben-ito")]
