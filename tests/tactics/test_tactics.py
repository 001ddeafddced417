import collections
import csv

import chess
import pytest

from firmware_host.tactics import explain, ideas, themes, why_bad
from tests.support.needs import shared


def moves(board, text):
    board = board.copy()
    return [board.push_san(san) for san in text.split()]


@pytest.mark.parametrize(
    ("fen", "line", "theme", "squares"),
    [
        ("4k3/8/8/8/1n6/8/7P/R3K3 b", "Nc2+ Kd2 Nxa1", "fork", "c2 e1 a1"),
        ("8/1q6/8/3k4/8/8/4B1P1/6K1 w", "Bf3+ Kd4 Bxb7", "skewer", "f3 d5 b7"),
        ("4k3/8/3p4/4n3/8/8/5P2/4R1K1 w", "f4 Kd7 fxe5 dxe5 Rxe5", "pin", "e1 e5 e8"),
        ("3q2k1/5ppp/8/8/8/3B4/5PPP/3R2K1 w", "Bxh7+ Kxh7 Rxd8", "discoveredAttack", "d1 d8"),
        ("4k3/8/8/3b4/8/8/8/3RK3 w", "Rxd5", "hangingPiece", "d5"),
        ("4k3/8/4p3/3r4/8/2N5/8/4K3 w", "Nxd5 exd5", "losingExchange", "d5"),
        ("6k1/5ppp/8/8/8/8/8/R3K3 w", "Ra8#", "backRankMate", "a8 g8"),
        ("6rk/6pp/8/6N1/8/8/8/4K3 w", "Nf7#", "smotheredMate", "f7 h8"),
        ("7k/R7/5N2/8/8/8/8/4K3 w", "Rh7#", "arabianMate", "h7 h8"),
        ("8/4N1pk/8/8/8/R7/8/4K3 w", "Rh3#", "anastasiaMate", "h3 h7"),
        ("8/P6k/8/8/8/8/8/4K3 w", "a8=Q", "promotion", "a8"),
        ("r5k1/8/8/8/8/8/5PPP/6K1 w", "h3", "defensiveMove", "a8 a1"),
        ("7k/8/5K2/8/8/8/8/R7 w", "Kg6 Kg8 Ra8#", "quietMove", "g6"),
    ],
)
def test_an_idea_has_its_name_its_squares_and_a_sentence(fen, line, theme, squares):
    board = chess.Board(fen)
    idea = ideas(board, moves(board, line))[0]
    assert (idea.theme, " ".join(map(chess.square_name, idea.attackers + idea.targets))) == (theme, squares)
    words = explain(board, moves(board, line))
    assert words.render("sl") != words.render() and "{" not in words.render("sl")


@pytest.mark.parametrize(
    ("fen", "line"),
    [
        ("4k3/8/8/8/1n6/8/7P/R2BK3 b", "Nc2+ Bxc2"),  # The forking piece is taken.
        ("4k3/8/4p3/3n4/8/2N5/8/4K3 w", "Nxd5"),  # The line stops before the recapture.
        ("4k3/8/8/3b4/8/8/1r3N2/3R3K w", "Kg1 Bb3"),
        ("3rk3/8/8/3b4/8/8/8/3RK3 w", "Rxd5 Rxd5"),
        (chess.STARTING_FEN, ""),
    ],
)
def test_a_line_that_wins_nothing_has_no_theme(fen, line):
    board = chess.Board(fen)
    assert (themes(board, moves(board, line)), explain(board, moves(board, line))) == ([], None)


@pytest.mark.parametrize(
    ("fen", "played", "better", "kind", "summary"),
    [
        ("4k3/8/3p4/8/8/5N2/8/4K3 w", "Ne5 dxe5", "Ke2", "allows", "This move loses a knight."),
        (
            "4k3/8/3p4/4p3/8/5N2/8/4K3 w",
            "Nxe5 dxe5",
            "Ke2",
            "allows",
            "This move loses a knight. It gets only a pawn in return.",
        ),
        (
            "4k3/8/8/8/1n6/8/7P/R3K3 w",
            "h3 Nc2+ Kd2 Nxa1",
            "Kd2",
            "ignores",
            "A threat was overlooked. This move loses a rook.",
        ),
        ("6k1/5ppp/8/8/8/8/8/R3K3 w", "Ke2 h6", "Ra8#", "misses", "This move misses mate in 1 move."),
        (
            "4k3/8/8/3b4/8/8/8/3RK3 w",
            "Kf2 Be6",
            "Rxd5",
            "misses",
            "This move misses the chance to win a bishop.",
        ),
        ("7k/8/5K2/8/8/8/8/6Q1 w", "Qg6", "Qg7#", "allows", "This move gives stalemate."),
        ("4k3/8/3p4/4b3/8/5N2/8/4K3 w", "Nxe5 dxe5", "Ke2", None, None),  # An even trade.
        ("4k3/8/8/8/8/8/2n5/R3K3 w", "Kf2 Nxa1", "Kd2 Nxa1", None, None),  # The rook was lost anyway.
    ],
)
def test_a_reason_is_given_only_where_the_lines_prove_it(fen, played, better, kind, summary):
    board = chess.Board(fen)
    move, *refutation = moves(board, played)
    reason = why_bad(board, move, refutation, moves(board, better))
    assert (reason and reason.kind, reason and reason.summary.render()) == (kind, summary)


def test_a_perpetual_check_is_named_only_with_a_drawn_score():
    board = chess.Board("r1bk3r/ppNp1ppp/2n5/4p3/3qP1n1/5N2/PPPBB1PP/R2Q3K w")
    move, *refutation = moves(board, "Nxa8 Nf2+ Kg1 Nh3+ Kh1")
    assert why_bad(board, move, refutation, drawn=True).theme == "perpetualCheck"
    assert why_bad(board, move, refutation) is None


def test_a_perpetual_check_may_begin_with_a_sacrifice():
    board = chess.Board("r3k2r/ppq3p1/2p5/5p1p/1P1PP1nP/P3P3/1B3PP1/2RQ1RK1 w kq")
    move, *refutation = moves(board, "g3 Nxe3 fxe3 Qxg3+ Kh1 Qh3+ Kg1")
    assert why_bad(board, move, refutation, drawn=True).theme == "perpetualCheck"


def test_a_move_that_wins_less_than_another_is_told_so():
    board = chess.Board("1Qbq1rk1/4b3/2N1pn2/p2p1p2/3n1P2/2PB1PPp/1P2R2P/1NK3R1 b")
    move, *refutation = moves(board, "Nxe2+ Bxe2 Bd6 Nxd8 Bxb8 Nc6 Bc7 Re1 Bd7 Ne5 Ba4 Na3")
    better = moves(board, "Nxc6 Qb3 Kf7 g4 Bd6 gxf5 Bxf4+ Nd2 exf5 Kb1 Ne5")
    assert why_bad(board, move, refutation, better).summary.render().endswith("chance to win material.")


def test_a_pawn_is_lost_if_the_better_line_soon_wins_its_own_back():
    board = chess.Board("rnb1k1nr/pp3ppp/1q6/2bp2B1/8/5N2/PPP2PPP/RN1QKB1R w KQkq")
    move, *refutation = moves(board, "Be3 Bxe3 fxe3 Qxb2 Nbd2 Nf6 Bd3 Qb6 Qe2 O-O")
    better = moves(board, "Nc3 Bxf2+ Ke2 Bc5 Nxd5 Qe6+ Be3 Bb6 Nxb6 axb6 Kf2")
    assert why_bad(board, move, refutation, better).summary.render() == "This move loses a pawn."


def test_material_that_falls_slowly_is_not_said_to_be_lost_by_force():
    board = chess.Board("r3k2r/1b1nbppp/pq6/1p1pPB2/3P2P1/4B3/PP5P/RN1Q1RK1 b kq")
    move, *refutation = moves(board, "Qd8 Nd2 Nb6 Qf3 g6 Bd3 O-O Bh6 Qd7 Bxf8 Rxf8")
    reason = why_bad(board, move, refutation)
    assert reason.summary.render().startswith("If both sides play as the engine would")
    assert len(reason.line) == 11


def test_a_queen_that_the_engine_gives_away_needlessly_is_not_said_to_be_lost():
    board = chess.Board("r2q1rk1/pp1b1ppp/2n1pn2/1Bbp4/8/2N1PN2/PPPBQPPP/2KR3R b")
    move, *refutation = moves(board, "Qb6 Na4 Nb8 Bxd7 Nbxd7 Nxb6 axb6 a3 Ne4")
    assert why_bad(board, move, refutation).summary.render().endswith("costs material a few moves later.")


def test_the_themes_agree_with_lichesss():
    both, ours, theirs = (collections.Counter() for _ in range(3))
    with shared("data/puzzles.csv").open() as file:
        for row in list(csv.DictReader(file))[1::2]:
            board = chess.Board(row["FEN"])
            first, *line = map(chess.Move.from_uci, row["Moves"].split())
            board.push(first)
            found, tagged = set(themes(board, line)), set(row["Themes"].split())
            both.update(found & tagged), ours.update(found), theirs.update(tagged)
    for theme in ("fork", "skewer", "discoveredAttack", "promotion", "mateIn1", "mateIn2"):
        assert both[theme] >= 0.8 * ours[theme] and both[theme] >= 0.7 * theirs[theme] > 0, theme
