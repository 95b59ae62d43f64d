"""Scheduled tasks and projections."""

from typing import TYPE_CHECKING, Annotated

import typer

from onceward.cli.output import Json, show, show_all

if TYPE_CHECKING:
    from onceward.runtime import Runtime

app = typer.Typer()
tasks = typer.Typer(help="See and run the scheduled tasks.", no_args_is_help=True)
projections = typer.Typer(help="Check or rebuild what is made from the log.", no_args_is_help=True)
app.add_typer(tasks, name="tasks")
app.add_typer(projections, name="projections")

Workspace = Annotated[str, typer.Option()]


@tasks.command("list")
def list_tasks(as_json: Json = False) -> None:
    """List the tasks, each with its last run."""
    from onceward import process
    from onceward.tasks import runner

    views = process.run(lambda runtime: runner.views(runtime.pool, runtime.registry.tasks.values()))
    columns = "name", "lastRunAt", "rows", "failed", "description"
    show_all([view.model_dump(mode="json") for view in views], as_json, *columns)


@tasks.command("run")
def run_task(name: str, as_json: Json = False) -> None:
    """Run a task now. If it is running already, wait for that run to end first."""
    import asyncio

    from onceward import process
    from onceward.access.workspaces import require_known
    from onceward.tasks import runner

    async def work(runtime: "Runtime") -> runner.TaskView:
        require_known("task", [name], runtime.registry.tasks)
        task = runtime.registry.tasks[name]
        while not await runner.run(runtime, task):  # noqa: ASYNC110  # Its runner is elsewhere.
            await asyncio.sleep(0.5)
        return (await runner.views(runtime.pool, [task]))[0]

    show(process.run(work).model_dump(mode="json"), as_json)


@projections.command()
def rebuild(workspace: Workspace, as_json: Json = False) -> None:
    """Make a workspace's projections again from its log, while writes go on."""
    _replay(workspace, as_json, mend=True)


@projections.command()
def check(workspace: Workspace, as_json: Json = False) -> None:
    """Replay a workspace's log and report any difference. Changes nothing; exits 1 if any."""
    _replay(workspace, as_json, mend=False)


def _replay(workspace: str, as_json: bool, *, mend: bool) -> None:
    from rich.console import Console
    from rich.progress import Progress

    from onceward import process, rebuilding

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task("Replaying", total=None)

        def advance(stage: str, done: int, total: int | None) -> None:
            progress.update(bar, description=stage, completed=done, total=total)

        found = process.run(lambda runtime: rebuilding.run(runtime, workspace, mend, advance))
    if as_json:
        show(found.model_dump(), as_json)
    else:
        verdict = "mended" if mend else "found"
        print(
            f"Replayed {found.entries:,} entries, and {verdict} {found.differences:,} differences."
        )
        print(*found.examples, sep="\n", end="\n" if found.examples else "")
    if found.differences and not mend:
        raise typer.Exit(1)
