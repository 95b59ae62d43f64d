"""A short run with every fault, and two against builds that the checker must fail."""

from tests.faults.nemesis import FAULTS
from tests.faults.run import Plan, Run


async def perform(plan, folder):
    run = Run(plan, folder)
    await run.perform()
    return run


async def test_nothing_is_lost_or_doubled_in_a_round_of_every_fault(tmp_path):
    run = await perform(Plan(seed=1, writes=2_000, faults=len(FAULTS), pause_seconds=0.7), tmp_path)
    assert {rule: details[:3] for rule, details in run.broken.items()} == {}
    figures = run.figures()
    for name in ("rows of jobs", "  in large files", "  over MCP", "  replayed", "  not run"):
        assert figures[name], name


async def test_a_build_that_checks_no_receipt_is_caught_doubling(tmp_path):
    plan = Plan(1, 1_000, 0, 0.2, only=["skew_clock"], bug="no_receipt_check")
    assert {"doubled", "two answers to one key"} <= set((await perform(plan, tmp_path)).broken)


async def test_a_build_that_replies_before_it_commits_is_caught_losing(tmp_path):
    plan = Plan(1, 500, 10, 0.2, only=["cut_before_commit"], bug="reply_before_commit")
    assert "lost" in (await perform(plan, tmp_path)).broken
