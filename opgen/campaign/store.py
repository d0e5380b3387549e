"""A campaign's SQLite file. A job and its finds are stored in one transaction, or not at all."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, astuple, dataclass
from itertools import product
from pathlib import Path

from opgen.errors import InputError, Location

FILE_NAME = "campaign.sqlite"
FORMAT = 1
MOST_SEEDS = 1_000_000

_APPLICATION = int.from_bytes(b"opgn")
_LOCK_SECONDS = 60
_SCHEMA = f"""
BEGIN IMMEDIATE;
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
CREATE TABLE IF NOT EXISTS subjects (
    id INTEGER PRIMARY KEY, label TEXT NOT NULL, text TEXT NOT NULL,
    allow_exceptions INTEGER NOT NULL, UNIQUE (text, allow_exceptions));
CREATE TABLE IF NOT EXISTS formulas (
    id INTEGER PRIMARY KEY, subject INTEGER NOT NULL REFERENCES subjects, text TEXT NOT NULL,
    counts TEXT NOT NULL, UNIQUE (subject, text));
CREATE TABLE IF NOT EXISTS jobs (
    id INTEGER PRIMARY KEY, subject INTEGER NOT NULL REFERENCES subjects, round INTEGER NOT NULL,
    cost TEXT NOT NULL, moves INTEGER NOT NULL, seed INTEGER NOT NULL,
    start INTEGER REFERENCES formulas, seconds REAL NOT NULL,
    UNIQUE (subject, round, cost, moves, seed));
CREATE TABLE IF NOT EXISTS finds (
    formula INTEGER NOT NULL REFERENCES formulas, job INTEGER NOT NULL REFERENCES jobs,
    PRIMARY KEY (formula, job)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS agendas (id INTEGER PRIMARY KEY, json TEXT NOT NULL);
COMMIT;
"""
_KEY = "subject = ? AND round = ? AND cost = ? AND moves = ? AND seed = ?"


class Damage(sqlite3.DatabaseError):
    """The store holds what opgen cannot have written."""


@dataclass(frozen=True)
class Subject:
    """An input of the campaign."""

    id: int
    label: str  # the argument that names it
    text: str
    allow_exceptions: bool


@dataclass(frozen=True)
class Find:
    id: int
    text: str
    counts: str


@dataclass(frozen=True)
class Key:
    """What tells one job from another."""

    subject: int
    round: int
    cost: str
    moves: int
    seed: int

    @property
    def search_seed(self) -> int:
        return self.seed + MOST_SEEDS * (self.round - 1)


@dataclass(frozen=True)
class Agenda:
    """What to run: a job for each subject, cost model, seed and round."""

    subjects: tuple[int, ...]
    costs: tuple[str, ...]
    seeds: int
    moves: int
    rounds: int

    @property
    def size(self) -> int:
        return len(self.subjects) * len(self.costs) * self.seeds * self.rounds


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def add_subjects(self, texts: Iterable[tuple[str, str]], allow_exceptions: bool) -> list[int]:
        """From labels and texts. One that is there already keeps its number."""
        insert = """INSERT INTO subjects VALUES (NULL, ?, ?, ?)
            ON CONFLICT DO UPDATE SET label = label RETURNING id"""
        with self._db:
            rows = [self._db.execute(insert, (*x, allow_exceptions)).fetchone() for x in texts]
        return list(dict.fromkeys(number for (number,) in rows))

    def subjects(self) -> dict[int, Subject]:
        rows = self._db.execute("SELECT * FROM subjects ORDER BY id")
        return {row[0]: Subject(row[0], row[1], row[2], bool(row[3])) for row in rows}

    def agenda(self) -> Agenda | None:
        """The latest."""
        for (text,) in self._db.execute("SELECT json FROM agendas ORDER BY id DESC LIMIT 1"):
            try:
                x = json.loads(text)
                return Agenda(**x | {"subjects": tuple(x["subjects"]), "costs": tuple(x["costs"])})
            except (ValueError, TypeError, KeyError):
                raise Damage("its agenda cannot be read") from None
        return None

    def set_agenda(self, agenda: Agenda) -> None:
        if agenda != self.agenda():
            with self._db:
                text = json.dumps(asdict(agenda))
                self._db.execute("INSERT INTO agendas VALUES (NULL, ?)", (text,))

    def is_done(self, key: Key) -> bool:
        return bool(self._db.execute(f"SELECT 1 FROM jobs WHERE {_KEY}", astuple(key)).fetchone())

    def count_done(self, agenda: Agenda) -> int:
        query = """SELECT count(*) FROM jobs
            WHERE subject = ? AND cost = ? AND round <= ? AND moves = ? AND seed < ?"""
        bounds = agenda.rounds, agenda.moves, agenda.seeds
        pairs = product(agenda.subjects, agenda.costs)
        return sum(self._db.execute(query, (*pair, *bounds)).fetchone()[0] for pair in pairs)

    def finish(
        self, key: Key, start: Find | None, seconds: float, front: Iterable[tuple[str, str]]
    ) -> None:
        """`front` has the text and the counts of each find."""
        add_job = "INSERT OR IGNORE INTO jobs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)"
        add_formula = """INSERT INTO formulas VALUES (NULL, ?, ?, ?)
            ON CONFLICT DO UPDATE SET counts = counts RETURNING id"""
        with self._db:
            job = self._db.execute(add_job, (*astuple(key), start and start.id, seconds))
            for find in front if job.rowcount else ():  # another process may have been first
                (formula,) = self._db.execute(add_formula, (key.subject, *find)).fetchone()
                pair = formula, job.lastrowid
                self._db.execute("INSERT OR IGNORE INTO finds VALUES (?, ?)", pair)

    def finds(self, subject: int, before_round: float) -> list[Find]:
        query = """SELECT id, text, counts FROM formulas WHERE subject = ? AND EXISTS (
            SELECT 1 FROM finds JOIN jobs ON job = jobs.id
            WHERE formula = formulas.id AND round < ?) ORDER BY text"""
        return [Find(*row) for row in self._db.execute(query, (subject, before_round))]

    def history(self, find: Find) -> list[Key]:
        """The jobs that led from the subject to a find. Of several, the least is named."""
        query = """SELECT subject, round, cost, moves, seed, start FROM finds
            JOIN jobs ON job = jobs.id WHERE formula = ?
            ORDER BY round, moves, seed, cost LIMIT 1"""
        keys: list[Key] = []
        formula = find.id
        while formula:
            row = self._db.execute(query, (formula,)).fetchone()
            if not row or (keys and row[1] >= keys[-1].round):
                raise Damage("a formula has lost its history")
            *key, formula = row
            keys.append(Key(*key))
        return keys[::-1]

    def costs(self) -> list[str]:
        return [x for (x,) in self._db.execute("SELECT DISTINCT cost FROM jobs ORDER BY cost")]

    def was_searched(self, subject: int) -> bool:
        return bool(self._db.execute("SELECT 1 FROM jobs WHERE subject = ?", (subject,)).fetchone())

    def effort(self) -> tuple[int, float]:
        """The finished jobs, and their seconds of CPU."""
        jobs, seconds = self._db.execute("SELECT count(*), total(seconds) FROM jobs").fetchone()
        return jobs, seconds


def is_campaign(folder: Path) -> bool:
    return os.path.isfile(folder / FILE_NAME)


@contextmanager
def open_store(folder: Path) -> Iterator[Store]:
    """Makes it if need be. Whatever SQLite refuses while it is open becomes an InputError."""
    path = folder / FILE_NAME
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        cause = f"cannot keep a campaign here: {error.strerror}"
        raise InputError(cause, "name a folder to write in", Location(str(folder))) from None
    try:
        with closing(sqlite3.connect(path, _LOCK_SECONDS)) as connection:
            _prepare(connection, Location(str(path)))
            yield Store(connection)
    except sqlite3.Error as error:
        raise _explained(error, Location(str(path))) from None


def _prepare(connection: sqlite3.Connection, place: Location) -> None:
    def ask(pragma: str) -> int | str:
        value: int | str = connection.execute(f"PRAGMA {pragma}").fetchone()[0]
        return value

    if not ask("page_count"):
        connection.executescript(_SCHEMA)
    if ask("application_id") != _APPLICATION:
        raise InputError("this database is not a campaign", "choose another folder", place)
    if (found := ask("user_version")) != FORMAT:
        cause = f"this campaign has format {found}, and this opgen reads format {FORMAT}"
        raise InputError(cause, "upgrade opgen", place)
    if ask("integrity_check(1)") != "ok":
        raise Damage("it fails SQLite's integrity check")


def _explained(error: sqlite3.Error, place: Location) -> InputError:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")):
        remedy = "check the free space and permissions, and run it again; finished jobs are kept"
        return InputError(f"cannot read or write the campaign: {error}", remedy, place)
    if name.startswith("SQLITE_BUSY"):
        return InputError("another program has locked the campaign", "close that one", place)
    remedy = "it was left as it is; restore a copy, or salvage it with `.recover` in `sqlite3`"
    return InputError(f"the campaign is damaged: {error}", remedy, place)
