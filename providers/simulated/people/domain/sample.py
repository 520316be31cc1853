"""The invented company that every desk starts with."""

from datetime import date, timedelta

from providers.simulated.people.domain.staff import Employee, Level, Office, Paper

_ROWS: list[tuple[str, str, Level, Office, str | None, tuple[str, ...]]] = [
    ("Ines Duarte", "Head of product", "Principal", "Lisbon", None, ()),
    ("Tomas Novak", "Engineering manager", "Staff", "Berlin", "ines", ()),
    ("Jonas Weber", "Frontend engineer", "Mid-level", "Berlin", "tomas", ("frontend",)),
    ("Lena Fischer", "Backend engineer", "Senior", "Berlin", "tomas", ("backend", "qa")),
    ("Maya Chen", "QA engineer", "Senior", "London", "tomas", ("qa",)),
    ("Omar Haddad", "QA engineer", "Mid-level", "Remote", "tomas", ("qa",)),
    ("Priya Nair", "Full-stack engineer", "Senior", "London", "tomas", ("backend", "frontend", "qa")),
    ("Wanjiru Kamau", "Designer", "Senior", "Nairobi", "ines", ()),
    ("Felix Moreau", "Support specialist", "Junior", "Lisbon", "ines", ()),
]


def sample_staff(today: date) -> tuple[Employee, ...]:
    """One was promoted today and one has left, so that both refusals to terminate can be tried."""
    spring, left = today - timedelta(days=150), today - timedelta(days=60)
    seeded = {"by": "system", "version": 0}
    praise = "Finds the faults that nobody else looks for. Too much of the release depends on her alone."
    history = {
        "maya": ({}, {"kind": "review", "heading": "Review: 5 of 5", "text": praise, "on": spring}),
        "wanjiru": (
            {"promoted_on": today},
            {"kind": "promotion", "heading": "Promoted to Senior", "on": today},
        ),
        "felix": ({"left_on": left}, {"kind": "termination", "heading": "Resigned", "on": left}),
    }
    staff = []
    for name, role, level, office, manager, skills in _ROWS:
        key = name.split()[0].lower()
        person = Employee(
            id=key, name=name, role=role, level=level, office=office, manager=manager, skills=skills
        )
        if key in history:
            fields, paper = history[key]
            person = person.model_copy(update={**fields, "papers": (Paper.model_validate(paper | seeded),)})
        staff.append(person)
    return tuple(staff)
