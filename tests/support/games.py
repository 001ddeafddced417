"""Random legal games, and a board on which simulated hands play them."""

import random

import chess

from firmware_host.sim.hands import Hands


def random_game(seed, plies=80, board=None):
    """Castling, en passant and promotion are taken whenever chance allows, since they are rare."""
    luck, board = random.Random(seed), board or chess.Board()
    while len(board.move_stack) < plies and not board.is_game_over():
        moves = [move for move in board.legal_moves if move.promotion in (None, chess.QUEEN)]
        rare = [
            move for move in moves if move.promotion or board.is_castling(move) or board.is_en_passant(move)
        ]
        board.push(luck.choice(rare if rare and luck.random() < 0.7 else moves))
    return board


def readings(game, style, seed=0):
    """Times and raw readings, from the starting position to a rest after the last move."""
    board, hands, t = game.root(), Hands(style, seed), 1.0
    yield 0.0, board.occupied
    for move in game.move_stack:
        for touch in hands.move(board, move):
            t += touch.after
            yield t, touch.occupied
        board.push(move)
    yield t + 4, board.occupied
