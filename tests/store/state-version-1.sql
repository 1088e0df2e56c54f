-- A state file as version 1 wrote it. Every later release must open it: never edit this.
PRAGMA application_id = 1935894628;
PRAGMA user_version = 1;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE sched_timings (
  hash INTEGER PRIMARY KEY, rules TEXT NOT NULL, zone TEXT NOT NULL, sets TEXT NOT NULL, jitter INTEGER NOT NULL);
INSERT INTO sched_timings VALUES(1,'every 1 s','Europe/Paris','x: [mon]',5);
INSERT INTO sched_timings VALUES(7,'every 7 s','Europe/Paris','x: [mon]',5);
CREATE TABLE sched_jobs (
  id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, name TEXT NOT NULL, timing INTEGER NOT NULL,
  added BLOB NOT NULL, since INTEGER NOT NULL, retired INTEGER,
  hash INTEGER NOT NULL, start INTEGER NOT NULL, last_due INTEGER NOT NULL, used BLOB NOT NULL,
  records INTEGER NOT NULL, paused INTEGER NOT NULL, finished INTEGER NOT NULL);
INSERT INTO sched_jobs VALUES(1,'backup','Backup',1,X'',1800000000000,NULL,1,1800000000000,1800000002000,X'020200',2,1,0);
INSERT INTO sched_jobs VALUES(2,'reminder','reminder',7,X'0c696e2037207320646f20257803555443072f7372762fc3a90102746f062761270a00ff',1800000000000,NULL,7,1800000000000,1800000000000,X'',0,0,0);
INSERT INTO sched_jobs VALUES(3,'gone','gone',1,X'',1800000000000,4102444800000,1,1800000000000,1800000000000,X'',0,0,0);
CREATE TABLE sched_runs (
  id INTEGER PRIMARY KEY, number INTEGER NOT NULL, due INTEGER NOT NULL, last_due INTEGER NOT NULL,
  count INTEGER NOT NULL, cause INTEGER NOT NULL, started INTEGER, ended INTEGER, outcome INTEGER NOT NULL,
  exit INTEGER, attempt INTEGER NOT NULL, node TEXT NOT NULL, detail TEXT NOT NULL, steps BLOB NOT NULL,
  output BLOB NOT NULL);
INSERT INTO sched_runs VALUES(1000000000001,1,1800000001000,1800000001000,1,0,1800000001000000,1800000001000001,2,3,1,'','exit 3',X'0107256261636b757001c0849fc5f2a299038089dcc5f2a299030201030178',X'6e6f20746170650a');
INSERT INTO sched_runs VALUES(2000000000001,2,1800000002000,1800000002000,1,0,1800000002000000,NULL,0,NULL,0,'','',X'',X'');
CREATE TABLE sched_standings (
  job INTEGER PRIMARY KEY, last INTEGER NOT NULL, last_run INTEGER NOT NULL, last_success INTEGER);
INSERT INTO sched_standings VALUES(1,10,10,NULL);
CREATE INDEX sched_jobs_retired ON sched_jobs (length(added) > 0, retired) WHERE retired IS NOT NULL;
CREATE INDEX sched_runs_due ON sched_runs (outcome, due, id, count);
CREATE VIEW sched_slots AS
  WITH RECURSIVE slots (slot) AS (SELECT 0 UNION ALL SELECT slot + 1 FROM slots WHERE slot < 999)
  SELECT slot * 1000000000000 AS base FROM slots;
CREATE VIEW sched_rows AS
  SELECT id, key, name, added, since, retired, j.hash, start, last_due, used, records, paused, finished, '' AS owner,
    timing, rules, zone, sets, jitter
  FROM sched_jobs AS j LEFT JOIN sched_timings AS t ON t.hash = j.timing;
COMMIT;
