from writing import PAPER

from docseam.pages.page import Line, Page
from docseam.pages.stamps import without_stamp


def test_a_fax_header_is_taken_off_without_the_print_that_it_lies_on():
    own = Line("EX-99 CONFIDENTIALITY AGREEMENT", 0.01, 0.007, 0.53, 0.023, "Serif 12")
    header = [
        Line("03/04/2026 10:12", 0.1, 0.008, 0.3, 0.02, "Courier 9"),
        Line("FROM: Harbour P.01/14", 0.5, 0.008, 0.8, 0.02, "Courier 9"),
    ]
    stamp, bare = without_stamp(Page((own, *header), PAPER, 595, 842), 1)
    assert (stamp.header, bare.lines) == ("03/04/2026 10:12 FROM: Harbour P.01/14", (own,))
