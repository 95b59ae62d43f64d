"""Exports and checkpoints verify however they were saved, and damaged ones say what is wrong."""

import json
import subprocess
import sys

import msgspec
import pytest

from onceward.audit import checkpoints, exports, json_files
from onceward.audit.checkpoints import Checkpoint
from onceward.audit.verifier import Broken
from onceward.errors import Problem
from onceward.events import chain, limits
from onceward.events.entries import Entry


def export_text(time="2027-01-02T03:04:05.000006Z"):
    entries, previous = [], chain.GENESIS
    for position in (1, 2, 3):
        personal = f'{{"firstName":"Zoë {position}"}}'
        entry = Entry(position, time, "lead.created", 1, "", personal=personal, salt="00")
        entry.hash = previous = chain.link(previous, "acme", entry)
        entries.append(entry)
    header = {"recipe": chain.RECIPE, "workspace": "acme", "position": 3, "hash": previous}
    return msgspec.json.Encoder().encode_lines([header, *entries]).decode()


TEXT = export_text()
LINES = TEXT.splitlines()
HEAD = {"workspace": "acme", "position": 3, "hash": json.loads(LINES[0])["hash"]}

SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "blank lines": lambda text: ("\n" + text.replace("\n", " \n\n") + "\t\n").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "reformatted": lambda text: "\n".join(
        json.dumps(json.loads(line), sort_keys=True) for line in text.splitlines()
    ).encode(),
}


@pytest.fixture
def saved(tmp_path):
    def saved(content):
        path = tmp_path / "saved"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return saved


@pytest.mark.parametrize("how", SAVED)
def test_files_are_read_however_they_were_saved(saved, how):
    kept = checkpoints.read(saved(SAVED[how](json.dumps(HEAD) + "\n")))
    assert kept == [Checkpoint(**HEAD)]
    assert exports.verify(json_files.chunks(saved(SAVED[how](TEXT))), kept).position == 3


def test_an_export_may_arrive_in_chunks_of_any_size():
    content = f"\n\n{TEXT}\n".encode()
    for size in (1, 2, 7, 150, 400):
        chunks = [content[start : start + size] for start in range(0, len(content), size)]
        assert exports.verify(chunks).hash == HEAD["hash"]


def test_an_export_cut_at_any_byte_fails_at_the_first_entry_that_it_lacks():
    content = TEXT.encode()
    for end in range(len(LINES[0]), len(content) - 1):
        with pytest.raises(Broken) as caught:
            exports.verify([content[:end]])
        assert caught.value.position == content[: end + 1].count(b"\n")


def test_the_first_fault_is_named_even_where_a_later_line_is_unreadable():
    with pytest.raises(Broken, match="position 1: the entry does not match its hash"):
        exports.verify([f"{TEXT.replace('Zoë 1', 'Eve')}not JSON\n".encode()])


def test_a_member_that_no_hash_covers_is_refused():
    with pytest.raises(Broken, match=r"position 2: .*unknown field `approvedBy`"):
        exports.verify([TEXT.replace('"position":2,', '"position":2,"approvedBy":"x",').encode()])


def test_a_time_in_another_form_is_refused_since_it_could_hide_running_backwards():
    with pytest.raises(Broken, match="position 1: the entry's time is not written"):
        exports.verify([export_text("2027-01-02T03:04:05+14:00").encode()])


def test_an_export_saved_in_a_code_page_says_so(saved):
    with pytest.raises(Broken, match="another encoding"):
        exports.verify(json_files.chunks(saved(TEXT.encode("cp1252"))))


@pytest.mark.parametrize("content", ["", "name,email\n", "\n".join(LINES[1:]), "[" * 100_000])
def test_another_file_is_not_taken_for_an_export(saved, content):
    with pytest.raises(Problem, match="not an export's header"):
        exports.verify(json_files.chunks(saved(content)))


def test_an_unknown_recipe_is_not_called_tampering():
    with pytest.raises(Problem, match="verify it with the version that wrote it"):
        exports.verify([TEXT.replace("onceward/1", "onceward/2").encode()])


def test_input_past_its_limit_is_refused(saved):
    with pytest.raises(Problem, match="a line is over"):
        exports.verify([b"x" * (limits.EXPORT_LINE_BYTES + 1)])
    with pytest.raises(Problem, match="too large"):
        checkpoints.read(saved(b" " * (limits.CHECKPOINT_FILE_BYTES + 1)))


@pytest.mark.parametrize(
    "value", [HEAD, [HEAD], {"data": HEAD}, HEAD | {"position": "3", "hash": HEAD["hash"].upper()}]
)
def test_a_checkpoint_is_read_as_curl_jq_or_a_person_wrote_it(saved, value):
    assert checkpoints.read(saved(json.dumps(value, indent=2))) == [Checkpoint(**HEAD)]


@pytest.mark.parametrize("content", ["", "[]", "3", "{", json.dumps(HEAD | {"hash": "abc"})])
def test_a_file_with_no_good_checkpoint_is_never_passed_over(saved, content):
    with pytest.raises(Problem, match="checkpoint"):
        checkpoints.read(saved(content))


def test_saving_a_checkpoint_keeps_the_earlier_ones_and_overwrites_nothing_else(saved):
    first, second = Checkpoint(**HEAD), Checkpoint(**HEAD | {"position": 9})
    path = saved("")
    for checkpoint in (first, second, second):
        saved(checkpoints.extended(path, checkpoint))
    with pytest.raises(Problem, match="holds checkpoints of 'acme'"):
        checkpoints.extended(path, Checkpoint(**HEAD | {"workspace": "other"}))
    assert checkpoints.read(path) == [first, second]
    with pytest.raises(Problem, match="not a file of checkpoints"):
        checkpoints.extended(saved("my notes"), first)


def test_the_verifier_loads_nothing_of_the_server():
    code = "import sys, onceward.audit.exports; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "onceward.events.chain" in loaded
    assert not {"pydantic", "asyncpg", "nats"} & set(loaded)
