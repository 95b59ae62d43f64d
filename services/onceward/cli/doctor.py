"""`onceward doctor`."""

import json

import typer

from onceward.cli.output import Json

app = typer.Typer()


@app.command()
def doctor(as_json: Json = False) -> None:
    """Check the versions, durability, schema, secret and stream, and say how to mend each."""
    import asyncio

    from onceward import settings
    from onceward.doctor import examine

    findings = asyncio.run(examine(settings.load()))
    if as_json:
        print(json.dumps([{"ok": finding.ok, **finding._asdict()} for finding in findings]))
    else:
        for finding in findings:
            print(f"{'ok' if finding.ok else 'FAIL':<5}{finding.check:<13}{finding.found}")
            if finding.mend:
                print(f"{'':<18}To mend it, {finding.mend}")
    if not all(finding.ok for finding in findings):
        raise typer.Exit(1)
