import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.formats import responses
from annotator.formats.problems import FormatError
from annotator.formats.responses import Responses
from annotator.formats.table import read_table
from tests.screening.readers import as_csv

LONG = "participant,item,stimulus,response,outcome\n"
EXPECTED = Responses(
    {"1": "Bees do dance.", "2": "Others will follow."},
    {"007": {"1": "They move", "2": "None"}, "B": {"2": "=2*x"}},
    {"007": "poor"},
)


def read(text, **options):
    data = text if isinstance(text, bytes) else text.encode()
    return responses.read(read_table(data, responses.is_known), **options)


@pytest.mark.parametrize(
    "text",
    [
        LONG + "007,2,Others will follow.,None,poor\n007,1,Bees do dance.,They move,Poor\nB,1,,NA,NA\nB,2.0,,=2*x,",
        "Studie\n\nProband;Satz;Antwort;Diagnose;Alter\n007;Bees do dance.;They move;poor;9\n"
        "007;Others will follow.;None;;9\nB;Others will follow.;=2*x;;8",
        "id,outcome,stimulus_1,response_1,stimulus_2,response_2\n"
        "007,poor,Bees do dance.,They move,Others will follow.,None\nB,,Bees do dance.,,Others will follow.,=2*x",
        "participant,outcome,Response 1,Response 2\nStimulus,,Bees do dance.,Others will follow.\n"
        "007,poor,They move,None\nB,,,=2*x",
        "participant,1,2,age,outcome\nstimulus,Bees do dance.,Others will follow.,,\n"
        "007,They move,None,9,poor\nB,,=2*x,8,",
        "participant,age in years,Bees do dance.,Others will follow.,outcome\n007,9,They move,None,poor\nB,8,,=2*x,",
        "item,stimulus,007,B\n1,Bees do dance.,They move,\n2,Others will follow.,None,=2*x\noutcome,,poor,",
    ],
)
def test_long_and_wide_tables_read_alike(text):
    found = read(text).responses
    assert found == EXPECTED
    assert list(found.stimuli) == ["1", "2"]


def test_a_later_table_may_leave_out_the_stimuli_or_give_them_in_another_order():
    stored = EXPECTED.stimuli
    assert read("participant,2,1\nC,b,a", stored=stored).responses.said == {"C": {"1": "a", "2": "b"}}
    later = read("participant,Others will follow.,This is new.\nC,b,c", stored=stored).responses
    assert later.said == {"C": {"2": "b", "3": "c"}}


def test_a_response_that_recurs_under_many_items_is_pointed_out():
    found = read(LONG + "A,1,s,silent,p\nA,2,t,silent,p\nB,3,u,silent,p\nB,1,s,yes,p\nC,1,s,yes,p\nD,1,s,yes,p")
    assert responses.placeholders(found.responses).keys() == {"silent"}


def test_columns_and_the_words_for_missing_can_be_chosen():
    text = "who,item,stimulus,response,group\nA,1,Sodium,NA,3b"
    found = read(text, chosen={"participant": "Who", "outcome": ""}, missing=[])
    assert (found.responses.said, found.responses.outcomes, found.unused) == ({"A": {"1": "NA"}}, {}, ["group"])


@pytest.mark.parametrize(
    ("text", "row", "words"),
    [
        (LONG + "A,1,s,x,p\nA,1,s,y,p", 3, "row 2 give one participant two responses"),
        (LONG + "A,1,s,x,p\nA,2,t,y,q", 3, "different outcomes"),
        (LONG + "A,1,s,x,p\nB,1,t,y,p", 3, "different stimuli"),
        (LONG + "A,1,s,x,p\n,2,t,y,p", 3, "no participant"),
        (LONG + "A,,,x,p", 2, "names no item"),
        (LONG + "A,1,,x,p", None, "no stimulus for item “1”"),
        (LONG + "A,9,new,x,p", None, "another stimulus in the study"),
        (LONG + f"A,1,s,{'x' * 20_001},p", 2, "20000 characters"),
        (LONG + "".join(f"P{n},1,s,x,p\n" for n in range(1001)), None, "at most 1000 participants"),
        (LONG + "".join(f"P{n},1,s,x,{n}\n" for n in range(21)), None, "must name groups"),
        ("id,kid,item,stimulus,response\n1,A,1,s,x\n2,A,2,t,y", None, "recognised as “participant”"),
        ("participant,outcome,a,b\nA,p,x,y", None, "No responses were found"),
        (LONG + "A,1,s,x,p\nB,#REF!,s,y,p", None, "same stimulus"),
        (LONG + "A,9a,old,x,p", None, "“9a” and “9” have the same stimulus"),
        (LONG, None, "no response and no outcome"),
        ("participant,item,stimulus,words,outcome\nA,1,s,x,p", None, "recognised as “response”"),
        ("participant,item,stimulus,response,response\nA,1,s,x,y", None, "Two columns"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_an_unclear_table_is_refused_with_its_cause(text, row, words):
    with pytest.raises(FormatError, match=words) as raised:
        read(text, stored={"9": "old"} if "A,9" in text else {})
    assert raised.value.problem.row == row


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.lists(st.text('ab ,;"\n', max_size=8).map(str.strip), min_size=3, max_size=3), min_size=1, max_size=4)
)
def test_any_responses_come_back_from_either_layout(grid):
    grid = [["x", "y", "z"], *grid]
    said = {f"P{p}": {str(i): text for i, text in enumerate(row) if text} for p, row in enumerate(grid)}
    long = [[f"P{p}", i, f"s{i}", text, ""] for p, row in enumerate(grid) for i, text in enumerate(row)]
    wide = [["stimulus", "s0", "s1", "s2"], *([f"P{p}", *row] for p, row in enumerate(grid))]
    header = ["participant", "response_0", "response_1", "response_2"]
    assert read(as_csv(long)).responses.said == read(as_csv(wide, header)).responses.said == said
