#include "postgres/schema.hpp"

namespace sched::store::postgres {
namespace {

constexpr const char* version_1 = R"(
-- One row. Each transaction that edits sched_jobs takes the next revision.
CREATE TABLE sched_plan (version bigint NOT NULL, revision bigint NOT NULL, last_job bigint NOT NULL);
INSERT INTO sched_plan VALUES (0, 0, 0);

CREATE TABLE sched_timings (
  hash bigint PRIMARY KEY, rules bytea NOT NULL, zone bytea NOT NULL, sets bytea NOT NULL, jitter bigint NOT NULL);

-- `generation` is the revision at which the job last started over.
CREATE TABLE sched_jobs (
  id bigint PRIMARY KEY, timing bigint NOT NULL, since bigint NOT NULL, generation bigint NOT NULL,
  revision bigint NOT NULL, retired bigint, key bytea NOT NULL, name bytea NOT NULL, added bytea NOT NULL);
CREATE INDEX sched_jobs_key ON sched_jobs USING hash (key);
CREATE INDEX sched_jobs_revision ON sched_jobs (revision);
CREATE INDEX sched_jobs_retired ON sched_jobs ((length(added) > 0), retired, id) WHERE retired IS NOT NULL;

-- A row is free unless `owner` is a lease that has not been ended. With one index and room in each page, a claim is a
-- heap-only update.
CREATE TABLE sched_progress (
  id bigint PRIMARY KEY, owner bigint NOT NULL, generation bigint NOT NULL, hash bigint NOT NULL,
  start bigint NOT NULL, last_due bigint NOT NULL, records bigint NOT NULL, paused smallint NOT NULL,
  finished smallint NOT NULL, used bytea NOT NULL) WITH (fillfactor = 45);

-- `lease` is set while a run is going, and after an interruption until the job's next owner has been told.
CREATE TABLE sched_runs (
  id bigint PRIMARY KEY, number bigint NOT NULL, due bigint NOT NULL, last_due bigint NOT NULL,
  count bigint NOT NULL, cause smallint NOT NULL, started bigint, ended bigint, outcome smallint NOT NULL,
  exit integer, attempt bigint NOT NULL, node bytea NOT NULL, detail bytea NOT NULL, steps bytea NOT NULL,
  output bytea NOT NULL, lease bigint) WITH (autovacuum_vacuum_cost_delay = 0, autovacuum_vacuum_scale_factor = 0.01);
CREATE INDEX sched_runs_due ON sched_runs (outcome, due, id);

CREATE TABLE sched_standings (
  job bigint PRIMARY KEY, last bigint NOT NULL, last_run bigint NOT NULL, last_success bigint) WITH (fillfactor = 45);

-- One row for each lease. `sequence` is its last batch; `willing` says that it can and would run any of the jobs.
CREATE TABLE sched_nodes (
  id bigint PRIMARY KEY, name bytea NOT NULL, since timestamptz NOT NULL, renewed timestamptz NOT NULL,
  until timestamptz NOT NULL, ended boolean NOT NULL DEFAULT false, sequence bigint NOT NULL DEFAULT 0,
  jobs bigint NOT NULL DEFAULT 0, willing boolean NOT NULL DEFAULT false, leaving boolean NOT NULL DEFAULT false);

-- Nobody takes a command after `until`.
CREATE TABLE sched_letters (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, key bytea NOT NULL, content bytea NOT NULL,
  until timestamptz NOT NULL, taker bigint, reply bytea);

CREATE VIEW sched_slots AS SELECT slot * 1000000000000 AS base FROM generate_series(0, 999) AS slot;
)";

/// Before the steps that SQLite shares.
constexpr const char* version_2 = R"(
-- `replaced` counts the plans that took another's place on purpose.
ALTER TABLE sched_plan ADD replaced bigint NOT NULL DEFAULT 0, ADD origins bytea, ADD zone bytea;
ALTER TABLE sched_progress ADD rest bytea;
-- A command about a job's runs goes to the node that holds its row, even once that is retired or edited.
ALTER TABLE sched_letters ADD for_runs boolean NOT NULL DEFAULT false;

-- A retired row whose progress may not have reached its retirement.
ALTER TABLE sched_jobs ADD unsettled boolean NOT NULL DEFAULT false;
UPDATE sched_jobs SET unsettled = true WHERE retired IS NOT NULL;
CREATE INDEX sched_jobs_unsettled ON sched_jobs (id) WHERE unsettled;

-- Each batch of a node of version 1 begins by setting `sequence`, so that node can claim nothing more.
ALTER TABLE sched_nodes ADD batch bigint NOT NULL DEFAULT 0;
CREATE FUNCTION sched_refuse_version_1() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
  RAISE feature_not_supported USING MESSAGE = 'a newer sched has upgraded this cluster: upgrade this node too';
END $$;
CREATE TRIGGER sched_refuse_version_1 BEFORE UPDATE OF sequence ON sched_nodes EXECUTE FUNCTION sched_refuse_version_1();
)";

constexpr const char* version_3 = R"(
-- The runs that are carried on to a job, until its owner has taken them.
CREATE TABLE sched_inbox (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, job bigint NOT NULL REFERENCES sched_jobs ON DELETE CASCADE,
  run bytea NOT NULL);
CREATE INDEX sched_inbox_job ON sched_inbox (job);

ALTER TABLE sched_timings ADD account bytea NOT NULL DEFAULT '';

-- The places of pools that a node holds and wants.
ALTER TABLE sched_nodes ADD places bytea;

-- A node of version 2 gives no version as it joins, and begins each batch by setting `batch`.
ALTER TABLE sched_nodes ADD version bigint NOT NULL DEFAULT 2;
CREATE TRIGGER sched_refuse_version_2 BEFORE UPDATE OF batch ON sched_nodes FOR EACH ROW WHEN (OLD.version < 3)
  EXECUTE FUNCTION sched_refuse_version_1();

-- For the names with a prefix. A whole key may be too long for such an index.
CREATE INDEX sched_jobs_order ON sched_jobs (substr(key, 1, 2000)) WHERE retired IS NULL;
)";

/// Made again by each migration. Progress of an earlier generation reads as that of a job that has just started.
constexpr const char* rows_view = R"(
CREATE VIEW sched_rows AS
  SELECT j.id, j.name, added, j.since, retired,
    CASE WHEN kept THEN p.hash ELSE timing END AS hash, CASE WHEN kept THEN start ELSE j.since END AS start,
    CASE WHEN kept THEN last_due ELSE j.since END AS last_due, CASE WHEN kept THEN used ELSE '' END AS used, records,
    kept AND paused = 1 AS paused, kept AND finished = 1 AS finished, CASE WHEN kept THEN rest END AS rest,
    (SELECT n.name FROM sched_nodes AS n WHERE n.id = owner AND NOT ended AND until > now()) AS owner,
    CASE WHEN kept THEN epochs END AS epochs, timing, rules, zone, sets, jitter, language, account, j.generation, key,
    unsettled, owner NOT IN (SELECT id FROM sched_nodes WHERE NOT ended) AS free
  FROM sched_jobs AS j JOIN sched_progress AS p USING (id) LEFT JOIN sched_timings AS t ON t.hash = timing,
    LATERAL (SELECT p.generation = j.generation AS kept) AS state)";

}  // namespace

std::int64_t schema_version(ServerSession& connection) {
  // From the catalogue's tables, which unlike its caches show what was committed while this waited for a lock.
  if (connection.number("SELECT 1 FROM pg_tables WHERE schemaname = convert_from($1, 'UTF8')::name AND tablename = "
                        "'sched_plan'",
                        {connection.schema()}) == 0) {
    return 0;
  }
  const std::int64_t version = connection.number("SELECT version FROM sched_plan");
  check_version(connection.shown(), version);
  return version;
}

void migrate(ServerSession& connection, const Warn& warn) {
  if (schema_version(connection) == state_version) return;
  connection.slow_transaction([&] {
    // The lock's key spells "sched". Setting the search path again makes the server look it up again.
    connection.script(R"(
      SELECT pg_advisory_xact_lock(495589025124);
      DO $$ BEGIN
        IF NOT EXISTS (SELECT FROM pg_namespace WHERE quote_ident(nspname) = current_setting('search_path')) THEN
          EXECUTE 'CREATE SCHEMA ' || current_setting('search_path');
        END IF;
      END $$;
      SELECT set_config('search_path', current_setting('search_path'), false))");
    const std::int64_t version = schema_version(connection);
    if (version == state_version) return;
    if (version < 1) connection.script(version_1);
    // Every batch begins with its node's row, so this waits for those that are going and holds back the rest.
    connection.script("LOCK sched_nodes; DROP VIEW IF EXISTS sched_rows");
    if (version < 2) {
      connection.script(version_2);
      migrate_to_version_2(connection, warn);
    }
    if (version < 3) connection.script(version_3);
    connection.script(rows_view);
    connection.run("UPDATE sched_plan SET version = $1", {state_version});
  });
}

}  // namespace sched::store::postgres
