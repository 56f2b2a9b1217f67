BEGIN TRANSACTION;
CREATE TABLE changes (
    number INTEGER PRIMARY KEY AUTOINCREMENT, raw BLOB, fingerprint TEXT,
    id TEXT, settings TEXT, undoes TEXT, problem TEXT DEFAULT ''
);
INSERT INTO "changes" VALUES(2,X'2F70686F746F732F612E646E67','7ae41756712e9cc57be3bf12','02','{"contrast": "20", "rating": "3"}','','');
INSERT INTO "changes" VALUES(3,X'2F70686F746F732F612E646E67','7ae41756712e9cc57be3bf12','03','{}','01','');
CREATE TABLE outcomes (
    id TEXT, fingerprint TEXT, raw BLOB, before TEXT, after TEXT, time REAL, PRIMARY KEY (id, fingerprint, raw)
);
INSERT INTO "outcomes" VALUES('01','7ae41756712e9cc57be3bf12',X'2F70686F746F732F612E646E67','{"shadows": "0"}','{"shadows": "8"}',1.79908748862504410748e+09);
CREATE INDEX changes_by_raw ON changes (raw);
CREATE INDEX changes_by_fingerprint ON changes (fingerprint);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('changes',3);
COMMIT;
