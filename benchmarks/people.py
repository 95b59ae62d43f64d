"""Invented people, varied enough that no cache helps, and files of them."""

import csv
import random
from collections.abc import Iterator
from pathlib import Path

import orjson
from openpyxl import Workbook

FIRST_NAMES = """
    Ada Amara Andrés Ben Björn Carla Chen Dara Elif Emma Farid Grace Hana Ines Ivan Jamal José
    Kai Lena Luis Maya Mei Nadia Noah Olga Omar Priya Quinn Rosa Sam Søren Tariq Uma Vera Wen
    Yusuf Zoë
""".split()  # noqa: SIM905
LAST_NAMES = """
    Abara Adams Baker Bianchi Chavez Cohen Das Dubois Evans Fischer Garcia Gupta Haddad Hill Ito
    Jensen Kaya Kim Larsen Lopez Meyer Moreau Nguyen Novak Okafor Park Patel Quist Reyes Rossi
    Sato Silva Tran Ueda Vargas Walker Wang Xu Yilmaz Young Zhang
""".split()  # noqa: SIM905
AREA_CODES = """
    202 206 212 213 214 303 305 312 313 404 415 480 503 512 602 612 617 702 713 801 808 816 919
""".split()  # noqa: SIM905
DOMAINS = [f"{name}.example.com" for name in ("mail", "home", "work", "shop", "farm", "studio")]
STREETS = [
    f"{street} St, {town}"
    for street in ("Oak", "Mill", "Lake", "Hill", "Park", "Main", "Elm")
    for town in ("Boulder", "Salem", "Madison", "Auburn", "Dover", "Clinton", "Bristol")
]
COLUMNS = ("firstName", "lastName", "email", "phone", "address")


def people(count: int, series: str) -> Iterator[tuple[str, ...]]:
    """The cells of `count` different leads. load.lua makes the same kind for live writes."""
    dice = random.Random(series)
    for n in range(count):
        last = dice.choice(LAST_NAMES)
        yield (
            dice.choice(FIRST_NAMES),
            last,
            f"{last.lower()}.{n * 2654435761 % 2**32:08x}{series}@{dice.choice(DOMAINS)}",
            f"({dice.choice(AREA_CODES)}) {dice.randrange(200, 1000)}-{dice.randrange(10_000):04}",
            f"{dice.randrange(1, 10_000)} {dice.choice(STREETS)}",
        )


def leads(count: int, series: str) -> Iterator[dict[str, str]]:
    return (dict(zip(COLUMNS, cells, strict=True)) for cells in people(count, series))


def write_file(path: Path, count: int) -> None:
    """Writes `count` leads in the format that the path's suffix names."""
    series = f"{count:012x}"
    match path.suffix:
        case ".csv" | ".tsv":
            with path.open("w", encoding="utf-8", newline="") as file:
                writer = csv.writer(file, "excel" if path.suffix == ".csv" else "excel-tab")
                writer.writerow(COLUMNS)
                writer.writerows(people(count, series))
        case ".jsonl":
            path.write_bytes(b"\n".join(map(orjson.dumps, leads(count, series))))
        case ".json":
            path.write_bytes(orjson.dumps(list(leads(count, series))))
        case ".xlsx":
            workbook = Workbook(write_only=True)
            sheet = workbook.create_sheet()
            sheet.append(COLUMNS)
            for cells in people(count, series):
                sheet.append(cells)
            workbook.save(path)
        case _:
            raise ValueError(f"no writer for {path.suffix}")
