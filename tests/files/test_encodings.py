"""Unicode and Windows-1252 need no option, and any other encoding must be named."""

import pytest

from onceward.files.problems import BadFile
from tests.files.support import SAMPLES

WESTERN = {
    "French": ["Hélène Lefèvre", "François Côté", "Chloé Gagné"],
    "German": ["Jürgen Müller", "Käthe Weiß", "Jörg Schröder"],
    "Portuguese": ["João Gonçalves", "Inês Araújo", "António Simões"],
    "Danish": ["Søren Kjær", "Åse Sørensen", "Bjørn Ødegård"],
    "one accent": ["José Smith"],
}
OTHERS = {
    "windows-1250": ["Łukasz Wiśniewski", "Małgorzata Dąbrowska", "Paweł Woźniak"],
    "windows-1254": ["Ayşe Doğan", "İbrahim Çelik", "Gökhan Şahin"],
    "windows-1251": ["Иван Петров", "Ольга Смирнова", "Сергей Кузнецов"],
    "cp932": ["山田さくら", "佐藤太郎", "鈴木花子"],
    "macroman": WESTERN["German"],
}
SHAPES = {
    "short": lambda names: names,
    "long": lambda names: names * 1_500,
    "far down": lambda names: ["Ann Lee"] * 10_000 + names,
}


def csv_of(names):
    return "First name,Email\r\n" + "".join(f"{name},a@example.com\r\n" for name in names)


def names_in(rows):
    return [row["firstName"] for row in rows]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_unicode_needs_no_option(read, encoding, shape):
    names = SHAPES[shape](["Zoë", "Łukasz", "Иван", "井上"])
    assert names_in(read(csv_of(names).encode(encoding))) == names


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("language", WESTERN)
def test_windows_1252_needs_no_option(read, language, shape):
    names = SHAPES[shape](WESTERN[language])
    assert names_in(read(csv_of(names).encode("cp1252"))) == names


def test_line_ends_do_not_sway_the_encoding(read):
    content = (SAMPLES / "excel-europe.csv").read_bytes()
    assert read(b"\r".join(content.splitlines())) == read(content)


@pytest.mark.parametrize(("mark", "kept"), [("\0\0\0", ""), ("\x1b[0m", "\x1b[0m")])
def test_padding_or_a_colour_code_does_not_make_a_file_binary(read, mark, kept):
    names = WESTERN["French"]
    content = csv_of([*names[:-1], names[-1] + mark]).encode("cp1252")
    assert names_in(read(content)) == [*names[:-1], names[-1] + kept]


def test_an_accent_that_ends_the_file_is_not_taken_for_cut_utf_8(read):
    assert names_in(read("Email,First name\na@example.com,José".encode("cp1252"))) == ["José"]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("encoding", OTHERS)
def test_another_encoding_is_refused_until_the_option_names_it(read, encoding, shape):
    names = SHAPES[shape](OTHERS[encoding])
    content = csv_of(names).encode(encoding)
    with pytest.raises(BadFile, match=f"may be {encoding};.* the option encoding"):
        read(content)
    assert names_in(read(content, encoding=encoding)) == names


@pytest.mark.parametrize("name", ["Ayşe Lee", "Ann Doğan", "İpek Öz", "Eşe Müller"])
def test_a_single_turkish_name_is_not_read_as_western_letters(read, name):
    with pytest.raises(BadFile, match="the option encoding"):
        read(csv_of([name]).encode("cp1254"))


@pytest.mark.parametrize("shape", SHAPES)
def test_two_encodings_in_one_file_are_refused(read, shape):
    content = csv_of(SHAPES[shape](WESTERN["French"])).encode()
    with pytest.raises(BadFile, match="the option encoding"):
        read(content + "René,a@example.com\r\n".encode("cp1252"))


def test_a_file_that_is_not_in_the_named_encoding_is_refused(read):
    with pytest.raises(BadFile, match="not all utf-8"):
        read(csv_of(["Zoë"]).encode("cp1252"), encoding="utf-8")


def test_a_file_that_is_not_text_says_so(read):
    with pytest.raises(BadFile, match="not text"):
        read(bytes(range(256)))
