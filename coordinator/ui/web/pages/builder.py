"""The scenario builder: a plain form that is posted back whole, and becomes an ordinary scenario file."""

import json
import re
from dataclasses import dataclass, field

from werkzeug.datastructures import MultiDict

from coordinator.domain.rules.fields import RuleField
from coordinator.ui.tools.rows import present
from coordinator.ui.web.pages.rule_forms import KIND_NAMES, RuleForm, unused_id
from shared.models import Json
from shared.words import hyphenated

Form = MultiDict[str, str]


@dataclass(frozen=True)
class NeedRow:
    key: str
    """Rules name a row by this, so renaming a need breaks none of them."""
    label: str = ""
    provider: str = ""
    item: str = ""
    quantity: str = ""
    earliest: str = ""
    latest: str = ""
    optional: str = ""


@dataclass
class Sketch:
    title: str = ""
    currency: str = "INR"
    timezone: str = "Asia/Kolkata"
    facts_from: str = ""
    needs: list[NeedRow] = field(default_factory=lambda: [NeedRow("need")])
    rules: list[RuleForm] = field(default_factory=list)

    @classmethod
    def read(cls, form: Form) -> "Sketch":
        columns = list(vars(NeedRow("")))[1:]
        needs = [
            NeedRow(key, *(form.get(f"{key}.{name}", "") for name in columns)) for key in form.getlist("need")
        ]
        kinds = {key: form.get(f"{key}.kind", "") for key in form.getlist("rule")}
        rules = [_rule(form, key, kind) for key, kind in kinds.items() if kind in KIND_NAMES]
        about = {name: form.get(name, "") for name in ("title", "currency", "timezone", "facts_from")}
        return cls(**about, needs=needs, rules=rules)

    def add_need(self) -> str:
        self.needs.append(NeedRow(unused_id("need", {row.key for row in self.needs})))
        return self.needs[-1].key

    def add_rule(self, kind: str) -> str:
        self.rules.append(RuleForm(unused_id(kind, {rule.id for rule in self.rules}), kind, {}))
        return self.rules[-1].id

    def remove(self, key: str) -> None:
        self.needs = [row for row in self.needs if row.key != key]
        self.rules = [rule for rule in self.rules if rule.id != key]

    @property
    def need_labels(self) -> dict[str, str]:
        return {row.key: row.label or row.provider or "Unnamed need" for row in self.needs}

    def with_picks(self, rule: RuleForm) -> RuleForm:
        return rule._replace(picks={"need": self.need_labels, "needs": self.need_labels})

    @property
    def filename(self) -> str:
        return f"{_slug(self.title) or 'scenario'}.json"

    def content(self) -> bytes:
        ids: dict[str, str] = {}
        for key, label in self.need_labels.items():
            ids[key] = unused_id(_slug(label) or "need", ids.values())
        about = {name: getattr(self, name) for name in ("title", "currency", "timezone", "facts_from")}
        needs = [_written_need(row, ids[row.key]) for row in self.needs]
        written = {
            **present(about),
            "needs": needs,
            "rules": [_written_rule(rule, ids) for rule in self.rules],
        }
        return json.dumps(written, indent=2, ensure_ascii=False).encode()


def _slug(text: str) -> str:
    return hyphenated(text.lower())[:60]


def _number(text: str) -> int | str:
    """Anything else is left as typed, for the scenario reader to refuse by name."""
    return int(text) if re.fullmatch(r"-?[0-9]{1,15}", text) else text


def _rule(form: Form, key: str, kind: str) -> RuleForm:
    def value(name: str, each: RuleField) -> object:
        if each.spelling in ("needs", "resources", "weekdays"):
            return form.getlist(name)
        if each.spelling == "flag":
            return name in form or None
        return _number(form.get(name, "")) if each.spelling == "number" else form.get(name)

    fields = RuleForm(key, kind, {}).fields
    return RuleForm(key, kind, present({name: value(f"{key}.{name}", each) for name, each in fields.items()}))


def _written_need(row: NeedRow, need_id: str) -> Json:
    query = {
        "item": row.item,
        "quantity": _number(row.quantity),
        "earliest": row.earliest,
        "latest": row.latest,
    }
    about = {"id": need_id, "label": row.label, "provider": row.provider}
    return present({**about, "query": present(query), "optional": bool(row.optional) or None})


def _written_rule(rule: RuleForm, ids: dict[str, str]) -> Json:
    written = {"id": rule.id, "kind": rule.kind, **rule.values}
    for name in written.keys() & {"first", "then", "need", "within"}:
        written[name] = ids.get(written[name], written[name])
    if "needs" in written:
        written["needs"] = [ids.get(key, key) for key in written["needs"]]
    return written
