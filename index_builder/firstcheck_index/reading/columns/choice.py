"""Which column has which role, judged by its header and by its cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import polars as pl

from firstcheck_index.attributes.columns import Role
from firstcheck_index.attributes.definitions import OWN_ROLE
from firstcheck_index.errors import BadInput
from firstcheck_index.reading.cells import contents
from firstcheck_index.reading.columns.headers import HINTED, Guess, RoleSet, key_of
from firstcheck_index.reading.columns.vendors import VENDOR_HEADERS, vendor_of
from firstcheck_index.reading.files.sheets import RoleOf, Sheet


@dataclass(frozen=True)
class _Candidate:
    column: int
    guess: Guess
    filled: float
    """How many rows have a value, placeholders aside."""
    suits: bool


def role_finder(named: Mapping[str, str], role_set: RoleSet) -> RoleOf:
    """Tells a role that a header may have, given the headers that the user `named`."""
    given = {header.strip().casefold(): role for role, header in named.items() if header}
    given |= {role.removeprefix(OWN_ROLE): role for role in named if role.startswith(OWN_ROLE)}

    @cache
    def role_of(header: str) -> str:
        usual = next((guess.role for guess in role_set.guesses_for(header)), "")
        vendors = VENDOR_HEADERS.get(key_of(header), "")
        return given.get(header.strip().casefold()) or usual or vendors

    return role_of


def find_header(header: Sequence[str], wanted: str) -> list[int]:
    """The first column with a header as the user typed it."""
    wanted = wanted.strip().casefold()
    return [at for at, text in enumerate(header) if wanted and text.casefold() == wanted][:1]


def choose_columns(
    sheet: Sheet, named: Mapping[str, str], role_set: RoleSet
) -> dict[str, list[int]]:
    """The columns of each role, best first. The user's word counts most, and then the vendor's."""
    keys = [*map(key_of, sheet.header)]
    chosen = {
        role: [keys.index(key_of(header))] if header and key_of(header) in keys else []
        for role, header in vendor_of(sheet.header).columns.items()
    }
    chosen |= {name: [] for name, role in role_set.roles.items() if named.get(role.part_of) == ""}
    for role, header in named.items():
        found = find_header(sheet.header, header)
        if role.startswith(OWN_ROLE) and header:  # Another file may call it by its own name.
            found = found or find_header(sheet.header, role.removeprefix(OWN_ROLE))
        if found or not header:
            chosen[role] = found

    # A platform's own attribute may share its column with a built-in role.
    taken = {column for role, found in chosen.items() if role in role_set.roles for column in found}
    candidates: dict[str, list[_Candidate]] = {}
    for column in sorted({*range(len(sheet.header))} - taken):
        if candidate := _judge(sheet, column, role_set):
            candidates.setdefault(candidate.guess.role, []).append(candidate)
    for role, rivals in candidates.items():
        if role not in chosen:
            chosen[role] = _best(sheet, rivals, role_set)
    return {role: chosen[role] for role in (*role_set.roles, *named) if chosen.get(role)}


def _judge(sheet: Sheet, column: int, role_set: RoleSet) -> _Candidate | None:
    """A column in the role that its header and cells agree on, if there is one."""
    cells = sheet.cells.to_series(column)
    sample = contents.sample_of(cells)
    filled = cells.count() * len(sample) / max(len(contents.spread_of(cells)), 1)
    guesses = role_set.guesses_for(sheet.header[column])
    if sheet.header.count(sheet.header[column]) > 1:  # As good as numbered.
        guesses = [
            replace(guess, adds=guess.adds or role_set.roles[guess.role].numbered)
            for guess in guesses
        ]
    # Of "lead" and "lead_flag", the later is the narrower.
    for guess in reversed(guesses):
        if len(sample) and _suits(sample, role_set.roles[guess.role], guess):
            return _Candidate(column, guess, filled, suits=True)
    for guess in guesses:
        sure = guess.looseness < HINTED and not role_set.roles[guess.role].strict
        if sure or not len(sample):
            return _Candidate(column, guess, filled, suits=False)
    return None


def _suits(sample: pl.Series, role: Role, guess: Guess) -> bool:
    if role.recognises and guess.looseness >= HINTED:
        return contents.mostly(sample, role.recognises)
    return contents.CHECKS[role.holds](sample)


def _best(sheet: Sheet, candidates: list[_Candidate], role_set: RoleSet) -> list[int]:
    """The best of a role's columns, and those that add to it."""
    candidates = [candidate for candidate in candidates if candidate.suits] or candidates
    candidates = [
        candidate
        for candidate in candidates
        if candidate.guess.looseness < HINTED or candidate.guess.adds
    ] or candidates
    fullest = max(candidate.filled for candidate in candidates)
    rivals = [candidate for candidate in candidates if not candidate.guess.adds]
    rivals = [rival for rival in rivals if rival.filled >= fullest / 2] or rivals
    closest = min((rival.guess.looseness for rival in rivals), default=0)
    rivals = [rival for rival in rivals if rival.guess.looseness == closest]
    rivals = [
        candidate
        for candidate in rivals
        if candidate.filled >= 0.8 * max(rival.filled for rival in rivals)
    ]
    _refuse_tie(sheet, rivals, role_set)

    used = [*rivals[:1], *(candidate for candidate in candidates if candidate.guess.adds)]
    used.sort(key=lambda candidate: candidate.guess.looseness)
    # Beside "Other Investors", a mere "Fund" is something else. So is "Sector" beside "Tag 1".
    loosest = used[0].guess.looseness + 1
    return [
        candidate.column
        for candidate in used
        if candidate.guess.adds or candidate.guess.looseness <= loosest
    ]


def _refuse_tie(sheet: Sheet, rivals: list[_Candidate], role_set: RoleSet) -> None:
    """Rivals must hold the same cells, unless any of them will do."""
    columns = [sheet.cells.to_series(rival.column) for rival in rivals]
    if all(columns[0].equals(other) for other in columns[1:]):
        return
    role, headers = rivals[0].guess.role, [sheet.header[rival.column] for rival in rivals]
    if not role_set.roles[role].any_will_do:
        raise BadInput(
            f"{sheet.name}: {' and '.join(map(repr, headers))} fit the {role} column equally;"
            f' choose with --column {role}="{headers[0]}"'
        )
