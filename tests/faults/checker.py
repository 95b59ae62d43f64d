"""Holding what the clients were told against what happened."""

from tests.faults.history import UNCERTAIN, Verdict


def check(writes, evidence):
    """Yield each broken rule, with what shows it."""
    asked = set()
    for write in writes:
        asked.update((write.serial, *write.rows))
        effects = evidence.effects.get(write.serial, [])
        rules = {
            *_effects(write, effects),
            *_decisions(write, effects, evidence),
            *_attempts(write, evidence),
            *_answers(write),
            *_rows(write, evidence),
        }
        for rule in rules:
            yield rule, f"{write} made {effects}"
    for serial in evidence.effects.keys() - asked:
        yield "never asked for", str(evidence.effects[serial])


def _effects(write, effects):
    done = write.told(Verdict.DONE)
    if len(effects) > 1:
        yield "doubled"
    elif not effects:
        if done:
            yield "lost"
    elif write.told(Verdict.REFUSED) or not (done or write.told(*UNCERTAIN)):
        yield "refused, yet there"
    elif not all(_describes(attempt, write, effects[0]) for attempt in done):
        yield "answer unlike the log"


def _describes(attempt, write, effect):
    told = write.workspace, attempt.record_id, attempt.replay_of or attempt.request_id
    return told == effect[:3] and attempt.balance == effect.balance


def _decisions(write, effects, evidence):
    if write.kind == "repeated lead" and (effects or write.told(Verdict.DONE)):
        yield "a repeated lead was let in"
    # Nothing is paid back here, so a balance that was too low once is too low in the end.
    refused_spend = write.kind == "spend" and write.told(Verdict.REFUSED)
    if refused_spend and write.serial <= evidence.balances.get(write.about, 0):
        yield "a spend was refused that its pass covers"


def _attempts(write, evidence):
    for attempt in write.attempts:
        if attempt.verdict is Verdict.WRONG:
            yield "wrong answer"
        elif attempt.verdict is Verdict.HUNG:
            yield "hung"
        elif attempt.replay_of or attempt.verdict in (Verdict.NOT_RUN, Verdict.IN_FLIGHT):
            if attempt.request_id in evidence.ran:
                yield "said not to have run, yet ran"
        elif attempt.verdict is Verdict.REFUSED and attempt.request_id in evidence.changed:
            yield "refused, yet there"


def _answers(write):
    final = write.told(Verdict.DONE, Verdict.REFUSED)
    if write.key and not final:
        yield "never answered"
    # A refusal that is not stored is made afresh each time, and only its code must hold.
    stored = final if write.keeps_refusals else write.told(Verdict.DONE)
    firsts = {attempt.replay_of or attempt.request_id for attempt in stored}
    if len({attempt.answer for attempt in final}) > 1 or len(firsts) > 1:
        yield "two answers to one key"


def _rows(write, evidence):
    for job in write.told(Verdict.DONE)[:1]:
        for row in write.rows:
            if [effect.job for effect in evidence.effects.get(row, [])] != [job.record_id]:
                yield "a job's row not there once"
