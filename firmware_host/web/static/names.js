// What pieces and lights are called.
import { t } from "./words.js";

export const PIECES = {
  K: t("white king"),
  Q: t("white queen"),
  R: t("white rook"),
  B: t("white bishop"),
  N: t("white knight"),
  P: t("white pawn"),
  k: t("black king"),
  q: t("black queen"),
  r: t("black rook"),
  b: t("black bishop"),
  n: t("black knight"),
  p: t("black pawn"),
  "?": t("a piece"),
};

export const KINDS = {
  K: t("King"),
  Q: t("Queen"),
  R: t("Rook"),
  B: t("Bishop"),
  N: t("Knight"),
  P: t("Pawn"),
};

export const SIDES = { white: t("White"), black: t("Black") };

export const HELP = [
  ["none", t("No help")],
  ["targets", t("Show where a piece may go")],
  ["warnings", t("Also warn where it would be lost")],
  ["grades", t("Grade each move: good, fair or losing")],
];

export const ROLES = {
  illegal: t("does not belong here"),
  missing: t("a piece belongs here"),
  lifted: t("lifted from here"),
  danger: t("danger"),
  fair: t("there is a better move"),
  capture: t("it may capture here"),
  target: t("it may go here"),
  from: t("move from here"),
  to: t("move to here"),
  choice: t("a choice"),
  hint: t("a hint"),
  check: t("the king is in check"),
  checker: t("the attack"),
  result: t("the game is over"),
  "low-time": t("short of time"),
  last: t("the last move"),
};
