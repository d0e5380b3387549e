"""Reading gives the text or refuses, and writing leaves whole files or the old ones."""

import pytest

from opgen.errors import InputError
from opgen.files import read_text, write_files


def test_one_file_that_fails_leaves_the_others_as_they_were(tmp_path):
    header, source = tmp_path / "p.h", tmp_path / "p.c"
    header.write_text("old")
    source.mkdir()
    with pytest.raises(InputError, match=r"p\.c.*cannot write it"):
        write_files({header: "new", source: "new"})
    assert header.read_text() == "old"
    assert sorted(tmp_path.iterdir()) == [source, header]


def test_a_replaced_file_keeps_its_mode_and_its_links(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    write_files({link: "new"})
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("new", 0o640)
    assert link.is_symlink()


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")],
)
def test_text_reads_the_same_however_it_was_saved(tmp_path, mark, encoding, line_end):
    text, path = "# López\nλ = x²\n", tmp_path / "saved"
    path.write_bytes((mark + text.replace("\n", line_end)).encode(encoding))
    assert read_text(path) == text


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_another_encoding_is_refused_at_its_line(tmp_path, mark):
    path = tmp_path / "saved"
    path.write_bytes(mark + "a\nb\né".encode("latin-1"))
    with pytest.raises(InputError, match="saved:3: error: this is not UTF-8"):
        read_text(path)
