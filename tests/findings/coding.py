"""Quick ways to a coded random sample, and to the rates that a member would be shown."""

from annotator.codebooks.book import book_in_use, current_book
from annotator.coding import answers, planning, rounds
from annotator.findings import rates, tally
from annotator.findings.slices import Slices
from tests.detectors import talk


def work_through(round, codes, share=1.0):
    """Answer that share of the round truthfully, in the order of the queue."""
    book, queue = book_in_use(round.study), list(round.assignments.order_by("position").select_related("segment"))
    for assignment in queue[: int(share * len(queue))]:
        answers.save_answer(assignment, book, answers.Draft([c.pk for c in talk.true_codes(assignment.segment, codes)]))


def coded_sample(coder, codes, size, seed=0, share=1.0):
    round = planning.open_coding(coder.study, [coder], size, double_share=0, seed=seed)
    work_through(round, codes, share)
    rounds.close(round)
    return round


def overall(member):
    counted = tally.count(member)
    return rates.rates(counted, current_book(member.study), Slices(member, counted).groups)
