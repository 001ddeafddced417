-- A database as format 1 wrote it. Never change this file: a new format gets a file of its own.
PRAGMA journal_mode = WAL;
PRAGMA application_id = 1112295252;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE board (id INTEGER PRIMARY KEY CHECK (id = 1), game INTEGER, record TEXT);
INSERT INTO "board" VALUES(1,3,NULL);
CREATE TABLE games (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        white TEXT NOT NULL, black TEXT NOT NULL, event TEXT NOT NULL, date TEXT NOT NULL,
        score TEXT NOT NULL, plies INTEGER NOT NULL,
        started TEXT, link TEXT, record TEXT,
        digest BLOB UNIQUE, pgn TEXT
    );
INSERT INTO "games" VALUES(1,'Žiga','?','','2026.01.02','0-1',4,'2026-01-02T18:00:00',NULL,'{"fen":"rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1","chess960":false,"moves":["f2f3","e7e5","g2g4","d8h4"],"white":{"kind":"human","name":"Žiga","level":2},"black":{"kind":"human","name":"","level":2},"result":{"score":"0-1","reason":"checkmate"},"control":null,"clocks":[],"spent":0.0,"link":""}',NULL,NULL);
INSERT INTO "games" VALUES(2,'Ana','','Club','','1/2-1/2',2,NULL,NULL,NULL,X'7B3BB2881FB9B003E7E9AAF56559C693','[Event "Club"]
[Site "?"]
[Date "????.??.??"]
[Round "?"]
[White "Ana"]
[Black "?"]
[Result "1/2-1/2"]

1. Nf3 { Réti } 1... d5 ( 1... Nf6 ) 1/2-1/2

');
INSERT INTO "games" VALUES(3,'?','Computer level 3','','2026.01.03','*',2,'2026-01-03T19:00:00',NULL,'{"fen":"rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1","chess960":false,"moves":["e2e4","c7c5"],"white":{"kind":"human","name":"","level":2},"black":{"kind":"engine","name":"","level":3},"result":null,"control":{"seconds":300.0,"increment":2.0,"delay":0.0},"clocks":[301.0,299.5],"spent":4.0,"link":""}',NULL,NULL);
CREATE INDEX games_started ON games (started) WHERE started IS NOT NULL;
CREATE INDEX games_link ON games (link) WHERE link IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('games',3);
COMMIT;
