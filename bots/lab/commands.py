"""`bots lab`: commands for the lab intake bot."""

import asyncio
from collections import Counter
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from bots.lab.records.patients import Records
    from bots.lab.settings import LabSettings

app = typer.Typer(no_args_is_help=True)

_PREVIEW = 5  # patients
_VERDICTS = {
    "lab": "told to patients",
    "other": "left out",
    "unclear": "left out, and the patient is referred to staff",
}


@app.callback()
def lab() -> None:
    """Work with the lab intake bot's records."""


@app.command()
def check(
    file: Annotated[
        str | None,
        typer.Argument(
            help="A CSV, TSV, xlsx, FHIR Bundle or NDJSON file, or a FHIR server's URL. "
            "By default, `records`."
        ),
    ] = None,
    patient: Annotated[
        list[str] | None,
        typer.Option(help="On a server, read the Patient with this id. It can be repeated."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Show what the bot understands of the records.

    Says why it rejects any row, and then exits with 1.
    """
    from rich.console import Console

    from bots import ConfigError
    from bots.cli.printing import print_json, say_lines  # Not above: bots.cli imports us.
    from bots.lab.records.files import read_file
    from bots.lab.records.patients import BadRecords
    from bots.lab.settings import read_lab_settings

    settings = read_lab_settings()
    if not (file := file or settings.records):
        raise ConfigError(
            "Name a file, as in `bots lab check orders.csv`, or set records under [lab] in "
            "bots.toml."
        )
    if patient and "://" not in file:
        raise ConfigError("--patient is for a FHIR server. A file is checked whole.")
    console = Console(stderr=True, highlight=False)

    def progress(rows: int) -> None:
        if console.is_terminal:
            status.update(f"Read {rows:,} rows")
        elif rows % 50_000 == 0:
            console.print(f"Read {rows:,} rows")

    try:
        with console.status("Reading") as status:
            if "://" in file:
                records = asyncio.run(_sample(file, patient or [], settings))
            else:
                records = read_file(Path(file).expanduser(), settings, progress)
            found = _findings(records, settings)
    except BadRecords as error:
        raise ConfigError(f"{file}: {error}") from None
    if as_json:
        print_json(found)
    else:
        say_lines(_lines(found))
    raise typer.Exit(1 if found["rejected"] else 0)


async def _sample(url: str, patients: list[str], settings: "LabSettings") -> "Records":
    """Some of a server's records, read as a file's would be."""
    from bots import ConfigError
    from bots.lab.records.fhir_files import read_resources
    from bots.lab.records.fhir_http import read_url, same_server
    from bots.lab.records.patients import BadRecords, Records, Report, Unavailable
    from bots.lab.records.server_source import ServerSource

    async def tell_nobody(text: str) -> None:
        """A failure ends the command, which names it."""

    source, usual = ServerSource(url, settings), read_url(settings.records or "")
    if usual.host and not same_server(usual, read_url(url)):
        raise ConfigError(
            "The credentials are for another server, the one in records. "
            "To check this one, set BOTS_LAB_RECORDS and its own credentials."
        )
    try:
        async with source.open(tell_nobody):
            resources = await source.sample(patients)
    except Unavailable as error:
        raise BadRecords(f"{error}.") from None
    report = Report(form="a sample from a FHIR server")
    entries = [(f"{one['resourceType']}/{one.get('id', '')}", "", one) for one in resources]
    return Records(read_resources(entries, settings, report), report)


def _findings(records: "Records", settings: "LabSettings") -> dict[str, Any]:
    from bots.lab.preparation import Preparation
    from bots.lab.sites import Sites

    sites = Sites(settings.sites)
    preparation, today = Preparation(settings, sites), date.today()
    withheld: Counter[str] = Counter()
    unknown_sites: Counter[str] = Counter()
    too_old = 0
    tests: set[str] = set()
    unprepared: Counter[str] = Counter()
    preview: list[dict[str, Any]] = []
    for patient in records:
        for order in patient.orders:
            tests.add(order.test)
            if preparation.is_withheld(order, patient, today):
                withheld[order.test] += 1
            elif preparation.is_too_old(order, today):
                too_old += 1
            elif not preparation.of(order):
                unprepared[order.test] += 1
            if sites.all and order.site and not sites.find(order.site):
                unknown_sites[order.site] += 1
        if len(preview) < _PREVIEW:
            preview.append(
                {
                    "id": patient.reference,
                    "name": patient.names[0],
                    "phones": patient.phones,
                    "date_of_birth": patient.born or None,
                    "orders": [order._asdict() for order in patient.orders],
                }
            )
    report = records.report
    return {
        "form": report.form,
        "columns": report.columns,
        "ignored": report.ignored,
        "rows": report.rows,
        "patients": len(records),
        "open_orders": records.open_orders,
        "closed_orders": report.closed_orders,
        "patients_left_out": report.patients_left_out,
        "categories": [
            {"category": label, "verdict": verdict, "orders": count}
            for (label, verdict), count in report.categories.most_common()
        ],
        "first_patients": preview,
        "tests_without_preparation": dict(unprepared.most_common()),
        "unused_preparation": preparation.unused(tests),
        "withheld_tests": dict(withheld.most_common()),
        "orders_too_old": too_old,
        "unknown_sites": dict(unknown_sites.most_common()),
        "warnings": [problem._asdict() for problem in report.warnings],
        "rejected": [problem._asdict() for problem in report.rejected],
    }


def _lines(found: dict[str, Any]) -> list[str]:
    lines = [
        f"Read as {found['form']}.",
        f"Rows: {found['rows']:,}. Patients: {found['patients']:,}. "
        f"Open orders: {found['open_orders']:,}. "
        f"Cancelled, completed or left out: {found['closed_orders']:,}. "
        f"Rejected: {len(found['rejected']):,}.",
    ]
    if found["patients_left_out"]:
        lines.append(f"Dead, inactive or replaced patients: {found['patients_left_out']:,}.")
    if found["orders_too_old"]:
        lines.append(f"Open orders older than max_order_days: {found['orders_too_old']:,}.")

    def counted(key: str) -> list[str]:
        return [f"{name} ({count:,})" for name, count in found[key].items()]

    sections = {
        "Columns": [f"{name:<14} {', '.join(heads)}" for name, heads in found["columns"].items()],
        "Ignored": found["ignored"],
        "Categories of open orders": [
            f"{row['category']}: {row['orders']:,}, {_VERDICTS[row['verdict']]}"
            for row in found["categories"]
        ],
        "First patients": [_patient_line(patient) for patient in found["first_patients"]],
        "Tests with no preparation text, whose patients are referred to staff": counted(
            "tests_without_preparation"
        ),
        "Tests under [lab.preparation] that no open order names": found["unused_preparation"],
        "Orders that are never named in chat": counted("withheld_tests"),
        "Sites that are not under [lab.sites], as a key, a name or in `also`": counted(
            "unknown_sites"
        ),
        "Warnings": ["{where}: {reason}".format(**problem) for problem in found["warnings"]],
        "Rejected": ["{where}: {reason}".format(**problem) for problem in found["rejected"]],
    }
    for title, items in sections.items():
        if items:
            lines += ["", title, *(f"  {item}" for item in items)]
    return lines


def _patient_line(patient: dict[str, Any]) -> str:
    tests = "; ".join(order["test"] for order in patient["orders"]) or "no open orders"
    phones = ", ".join(patient["phones"])
    cells = [patient["id"], patient["name"], phones, patient["date_of_birth"], tests]
    return " | ".join(filter(None, cells))
