import pytest

from firstcheck_index.errors import BadInput
from firstcheck_index.reading.name_list import read_name_list
from tests.harness import run_json

NAMES = ["Alder Peak", "Vega Direct, LLC", "Crédit Aulne"]


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(NAMES).encode(),
        ("\r\n\r\n".join(NAMES) + "\r\n").encode("utf-16"),
        "".join(f'"{name}"\n' for name in NAMES).encode("utf-8-sig"),
        ("Investor\n" + "".join(f'"{name}"\n' for name in NAMES)).encode(),
        ("id;Name;Notes\n" + "".join(f"{n};{name};met\n" for n, name in enumerate(NAMES))).encode(),
    ],
)
def test_a_list_as_people_save_it(tmp_path, content):
    (tmp_path / "list").write_bytes(content)
    assert read_name_list(tmp_path / "list") == NAMES


@pytest.mark.parametrize(("content", "message"), [("", "empty"), ("Investor\n", "no investor")])
def test_an_empty_list_is_an_error_and_not_everyone(tmp_path, content, message):
    (tmp_path / "list").write_text(content)
    with pytest.raises(BadInput, match=message):
        read_name_list(tmp_path / "list")


def test_lists_narrow_a_ranking(server, client, tmp_path):
    everyone = client.recommend(page_size=30).investors
    (tmp_path / "only").write_text("\n".join(found.name for found in everyone[:24:-1]))
    (tmp_path / "not").write_text(everyone[26].id)
    lists = ("--only-from", tmp_path / "only", "--exclude-from", tmp_path / "not")
    answer = run_json("recommend", "--server", server.address, *lists)["investors"]
    assert [found["id"] for found in answer] == [everyone[at].id for at in (25, 27, 28, 29)]
