"""The options with which `read` and `import` are told how to understand a file."""

from argparse import ArgumentParser
from typing import Any

from annotator.errors import Refusal
from annotator.formats.columns import ROLES
from annotator.formats.records import Kind, Options
from annotator.formats.times import UNITS
from annotator.workflows.importing.wording import Remark

_ANSWERED_BY = {
    "columns": "--column ROLE=HEADER",
    "codes": "--codes A,B",
    "values": "--map VALUE=MEANING",
    "blank": "--blank absent|uncoded",
    "time_unit": f"--time-unit {'|'.join(UNITS)}",
    "clock": "--clock minutes|hours",
    "date_order": "--date-order day-first|month-first",
    "tiers": "--tier NAME",
    "sheet": "--sheet NAME",
    "recut": "--recut",
}


def add_file_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--codes", action="append", default=[], metavar="A,B", help="the columns that hold codes")
    add("--column", action="append", default=[], metavar="ROLE=HEADER", help=f"roles: {', '.join(ROLES)}, extra")
    add("--blank", choices=["absent", "uncoded"], help="what a blank means in a code column without negatives")
    add("--map", action="append", default=[], metavar="VALUE=MEANING", help="correct a spelling in a code column")
    add("--kind", choices=[kind.value for kind in Kind], help="what the tables hold, if that is guessed wrongly")
    add("--time-unit", choices=list(UNITS), help="the unit of times that are plain numbers")
    add("--clock", choices=["minutes", "hours"], help="what the first number of a time like 1:30:00 counts")
    add("--date-order", choices=["day-first", "month-first"])
    add("--tier", action="append", default=[], metavar="NAME", help="a tier to read; repeat for several")
    add("--pieces", choices=["join", "keep"], help="join the fragments of EXMARaLDA (default) and Teams, or keep them")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")


def file_options(given: dict[str, Any]) -> Options:
    columns = {header: role.lower() for role, header in _pairs(given["column"], "--column ROLE=HEADER")}
    if unknown := set(columns.values()) - {*ROLES, "extra"}:
        raise Refusal(f"“{min(unknown)}” is no role. The roles are: {', '.join(ROLES)}, extra.")
    return Options(
        columns={header: "" if role == "extra" else role for header, role in columns.items()},
        codes=[name.strip() for names in given["codes"] for name in names.split(",") if name.strip()],
        values=dict(_pairs(given["map"], "--map VALUE=MEANING")),
        tiers=given["tier"],
        **{
            name: given[name] or "" for name in ("kind", "blank", "time_unit", "clock", "date_order", "pieces", "sheet")
        },
    )


def with_option(remark: Remark) -> str:
    return f"{remark} ({_ANSWERED_BY[remark.asks]})" if remark.asks else str(remark)


def first_problem(problems: list[Remark]) -> Refusal:
    more = f" [{len(problems) - 1} more; --verbosity 2 lists them]" if len(problems) > 1 else ""
    return Refusal(with_option(problems[0]) + more)


def _pairs(values: list[str], form: str) -> list[tuple[str, str]]:
    if not all("=" in value for value in values):
        raise Refusal(f"Write {form}.")
    return [(left.strip(), right.strip()) for left, _, right in (value.partition("=") for value in values)]
