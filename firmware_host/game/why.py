"""Why a move is illegal, in words that a child understands."""

from __future__ import annotations

from dataclasses import dataclass

import chess

from firmware_host.words import Message, msg


@dataclass(frozen=True, slots=True)
class Why:
    reason: str  # a stable code
    message: Message


_TURN = {
    chess.WHITE: msg("It is not your turn. White moves now."),
    chess.BLACK: msg("It is not your turn. Black moves now."),
}
_WAYS = {
    chess.PAWN: msg("A pawn does not move that way. It goes one square forward, and captures diagonally."),
    chess.KNIGHT: msg("A knight does not move that way. It goes one square straight, then one diagonally."),
    chess.BISHOP: msg("A bishop does not move that way. It goes only diagonally."),
    chess.ROOK: msg("A rook does not move that way. It goes only straight."),
    chess.QUEEN: msg("A queen does not move that way. She goes straight or diagonally."),
    chess.KING: msg("A king does not move that way. He goes only one square."),
}


def why_illegal(board: chess.Board, origin: chess.Square, target: chess.Square) -> Why | None:
    """Why the piece on `origin` may not go to `target`, or None if it may. The board needs no kings."""
    piece = board.piece_at(origin)
    if piece is None:
        return Why("stray_piece", msg("No piece belongs on {square}.", square=chess.square_name(target)))
    if piece.color != board.turn:
        return Why("not_your_turn", _TURN[board.turn])
    if any(board.generate_legal_moves(chess.BB_SQUARES[origin], chess.BB_SQUARES[target])):
        return None
    if piece.piece_type == chess.KING and _means_castling(board, origin, target):
        return _castling(board, origin, target)
    if board.color_at(target) == piece.color:
        return Why("own_piece", msg("You may not capture your own piece."))
    if board.piece_type_at(target) == chess.KING:
        return Why("king_capture", msg("A king is never captured."))
    movement = _pawn if piece.piece_type == chess.PAWN else _piece
    return movement(board, origin, target) or _king_safety(board, origin)


def _blocked(board: chess.Board, origin: chess.Square, target: chess.Square) -> Why | None:
    if not (between := chess.between(origin, target) & board.occupied):
        return None
    square = chess.square_name(chess.lsb(between) if origin < target else chess.msb(between))
    return Why("blocked", msg("The way is blocked on {square}. Only a knight may jump.", square=square))


def _piece(board: chess.Board, origin: chess.Square, target: chess.Square) -> Why | None:
    kind = board.piece_type_at(origin) or chess.KING
    alone = chess.BaseBoard(None)
    alone.set_piece_at(origin, chess.Piece(kind, board.turn))
    if target not in alone.attacks(origin):
        return Why("wrong_way", _WAYS[kind])
    return _blocked(board, origin, target)


def _pawn(board: chess.Board, origin: chess.Square, target: chess.Square) -> Why | None:
    ahead = (chess.square_rank(target) - chess.square_rank(origin)) * (1 if board.turn else -1)
    aside = abs(chess.square_file(target) - chess.square_file(origin))
    if ahead < 0:
        return Why("wrong_way", msg("A pawn never moves backward."))
    if (ahead, aside) == (1, 1):
        return None if board.piece_at(target) or target == board.ep_square else _no_victim(board, target)
    if aside or ahead > 2:
        return Why("wrong_way", _WAYS[chess.PAWN])
    if ahead == 2 and chess.square_rank(origin) != (1 if board.turn else 6):
        return Why("wrong_way", msg("A pawn may go two squares only from its first square."))
    if board.piece_at(target):
        return Why("blocked", msg("The way is blocked. A pawn captures only diagonally."))
    return _blocked(board, origin, target)


def _no_victim(board: chess.Board, target: chess.Square) -> Why:
    beside = target - 8 if board.turn else target + 8
    passed = board.piece_at(beside) == chess.Piece(chess.PAWN, not board.turn)
    if passed and chess.square_rank(target) == (5 if board.turn else 2):
        return Why(
            "en_passant", msg("En passant is allowed only right after that pawn has gone two squares.")
        )
    return Why("wrong_way", msg("A pawn goes diagonally only when it captures."))


def _king_safety(board: chess.Board, origin: chess.Square) -> Why:
    if board.piece_type_at(origin) == chess.KING:
        return Why("king_in_check", msg("Your king would be in check there."))
    if board.is_check():
        return Why(
            "king_in_check",
            msg("Your king is in check. Capture the attacker, move the king, or put a piece between them."),
        )
    return Why("king_in_check", msg("This piece shields your king. If it left, your king would be in check."))


def _means_castling(board: chess.Board, origin: chess.Square, target: chess.Square) -> bool:
    home = 0 if board.turn else 7
    return (
        chess.square_rank(origin) == chess.square_rank(target) == home
        and chess.square_file(target) in (2, 6)
        and (chess.square_distance(origin, target) > 1 if board.chess960 else chess.square_file(origin) == 4)
    )


def _castling(board: chess.Board, king: chess.Square, target: chess.Square) -> Why | None:
    rank, short = chess.square_rank(king), chess.square_file(target) == 6
    rooks = chess.scan_forward(board.clean_castling_rights() & chess.BB_RANKS[rank])
    rook = next((square for square in rooks if (square > king) == short), None)
    if rook is None:
        return Why("castling_moved", msg("You may not castle: the king or that rook has already moved."))
    rook_target = chess.square(5 if short else 3, rank)
    king_path = chess.between(king, target) | chess.BB_SQUARES[target]
    rook_path = chess.between(rook, rook_target) | chess.BB_SQUARES[rook_target]
    if (king_path | rook_path) & board.occupied & ~chess.BB_SQUARES[king] & ~chess.BB_SQUARES[rook]:
        return Why("castling_blocked", msg("You may not castle: a piece stands in the way."))
    if board.is_check():
        return Why("castling_in_check", msg("You may not castle while your king is in check."))
    if board.is_legal(chess.Move(king, rook)):
        return None
    if any(board.is_attacked_by(not board.turn, s) for s in chess.scan_forward(chess.between(king, target))):
        return Why(
            "castling_through_check", msg("You may not castle: your king would cross an attacked square.")
        )
    return Why("castling_into_check", msg("You may not castle: your king would land in check."))
