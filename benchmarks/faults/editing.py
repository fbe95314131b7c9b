"""Twenty people change the same few records at once. No write may be lost, and nobody sees an error."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from random import Random
from threading import Barrier, BrokenBarrierError

from benchmarks.faults.site import Site
from benchmarks.faults.trial import Stuck, Trial
from benchmarks.faults.visitor import SAVED, Visitor

CONFLICT = "Someone else changed this meanwhile"
NAME_TAKEN = "Another feature has this name"


class Editor:
    def __init__(self, name: str, visitor: Visitor, random: Random) -> None:
        self.name, self.visitor, self.random = name, visitor, random
        self.words: list[str] = []
        self.notes: list[str] = []
        self.features: list[str] = []
        self.refusals = Counter[str]()
        self.waits: list[float] = []

    def work(self, rounds: int, features: list[int], incident: int, together: Barrier) -> None:
        for turn in range(rounds):
            mark = f"{self.name}.{turn}"
            # Everyone opens a form before anyone saves one, so that they do collide.
            path = f"/register/features/{self.random.choice(features)}/edit/"
            form, new = self.visitor.form(path), self.visitor.form("/register/features/add/")
            together.wait()
            while not self.saves(path, form | {"purpose": f"{form['purpose']} {mark}"}, unless=CONFLICT):
                form = self.visitor.form(path)
            self.words.append(mark)
            if self.saves("/register/features/add/", new | {"name": f"New {turn}"}, unless=NAME_TAKEN):
                self.features.append(f"New {turn}")
            path = f"/incidents/{incident}/notes/add/"
            self.saves(path, self.visitor.form(path) | {"text": mark})
            self.notes.append(mark)

    def saves(self, path: str, form: dict[str, str], *, unless: str = "") -> bool:
        answer = self.visitor.post(path, form)
        self.waits.append(answer.elapsed.total_seconds())
        if answer.status_code == SAVED:
            return True
        if not (answer.status_code == 200 and unless and unless in answer.text):
            raise Stuck(f"A save to {path} answered {answer.status_code}.")
        self.refusals[unless] += 1
        return False


def run(site: Site, trial: Trial) -> None:
    records, rounds = site.call("add_records", features=trial.size(3, short=10)), trial.size(10, short=1)
    together, errors = Barrier(len(records["cookies"])), []

    def work(editor: Editor) -> None:
        try:
            editor.work(rounds, records["features"], records["incident"], together)
        except BrokenBarrierError:
            pass
        except (Stuck, OSError) as error:
            errors.append(str(error))
        finally:
            if len(editor.notes) < rounds:
                together.abort()

    with site.serving(), ThreadPoolExecutor(together.parties) as pool:
        editors = [
            Editor(f"person{number}", Visitor(site.port, cookies), Random(trial.random.random()))
            for number, cookies in enumerate(records["cookies"])
        ]
        list(pool.map(work, editors))
    trial.count("people", len(editors))
    trial.none("server errors", errors)
    judge(site, trial, editors, features=len(records["features"]))


def judge(site: Site, trial: Trial, editors: list[Editor], *, features: int) -> None:
    stored = site.call("stored")
    told = Counter(
        f"{kind} {mark}"
        for one in editors
        for kind, marks in (("word", one.words), ("note", one.notes), ("feature", one.features))
        for mark in marks
    )
    found = Counter(f"note {text}" for text, _file in stored["notes"])
    for name, purpose in stored["purposes"].items():
        found.update([f"feature {name}"] if name.startswith("New") else [])
        found.update(f"word {mark}" for mark in purpose.split() if mark.startswith("person"))
    trial.count("saves accepted", told.total())
    trial.count("saves stopped, for another's newer change", sum(one.refusals[CONFLICT] for one in editors))
    trial.count("saves stopped, for a name just taken", sum(one.refusals[NAME_TAKEN] for one in editors))
    trial.seconds("slowest save", max((wait for one in editors for wait in one.waits), default=0))
    trial.none("accepted but lost", list(told - found))
    trial.none("stored twice, or though refused", list(found - told))
    logged = sum(stored["entries"].get(one, 0) for one in ("feature.added", "feature.changed", "note.added"))
    trial.require(logged == features + told.total(), "The audit log does not have one entry for each save.")
    trial.none("faults in what is stored", stored["faults"])
